// Whose code an address belongs to. None of this allocates or locks, so malloc's hook can use it.
#pragma once

#include "mapping/address.hpp"

namespace ferry::check {

/// Notes where the OpenMP runtimes and the instrumented code at `address` are.
void note_instrumented_code(HostAddress address);

[[gnu::visibility("hidden")]] extern HostRange libgomp_code;
[[gnu::visibility("hidden")]] extern HostRange libomp_code;
inline bool is_openmp_runtime(HostAddress address) {
  return libgomp_code.contains(address) || libomp_code.contains(address);
}

/// Ferry, an OpenMP runtime or the dynamic loader: kernels rightly use what those allocate.
bool is_runtime(HostAddress address);
/// A copy of a Clang image that the host device has loaded.
bool is_device_image(HostAddress address);
bool is_instrumented(HostAddress address);
/// Under `ferry run --check` there may be none.
bool has_instrumented_code();

/// A line of GPU code, which can be a writer too. These two need the records' mutex, and allocate.
void note_gpu_site(Site site);
/// The instrumented code whose address ends so; unknown if there is none.
Site site_of_writer(std::uint32_t low_half);

}  // namespace ferry::check
