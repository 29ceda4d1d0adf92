// What an omp_interop_t points to: the handles by which CUDA code shares a device with OpenMP.
#pragma once

#include <vector>

#include "runtime/device/device.hpp"

namespace ferry::omp {

struct Interop;

/// Null, which is omp_interop_none, for the initial device. Only an NVIDIA GPU's has more than the
/// device's number. `preferred` holds values of omp_interop_fr_t, the best first.
Interop* make_interop(Device* device, bool has_stream, const std::vector<int>& preferred);
/// Both wait for the work on its stream, and take null.
void use_interop(const Interop* interop);
void destroy_interop(Interop*& interop);

}  // namespace ferry::omp
