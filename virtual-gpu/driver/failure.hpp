// How a driver function fails, and what cuGetErrorString then says.
#pragma once

#include <string>

#include "plugins/cuda/driver_api.hpp"

namespace virtual_gpu::driver {

struct Failure {
  CUresult code;
  /// Empty if the code says all.
  std::string detail{};
  /// The caller is at fault, and not the machine or the program's kernels.
  bool breaks_rule = false;
};

/// For what cuda.h demands, and the driver refuses.
inline void require(bool holds, const char* rule, CUresult code = CUDA_ERROR_INVALID_VALUE) {
  if (!holds) throw Failure{code, rule, true};
}

/// From now on the calling thread's cuGetErrorString gives the detail for this code.
CUresult remember(const Failure& failure);

}  // namespace virtual_gpu::driver
