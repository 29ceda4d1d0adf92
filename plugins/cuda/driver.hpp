// The CUDA driver's functions. The library is opened at run time, so that the plugin also loads
// where there is none.
#pragma once

#include <cuda.h>
#include "plugins/common/guard.hpp"

// cuda.h defines many of these names as macros for their current versions, such as cuMemAlloc_v2.
#define FERRY_DRIVER_FUNCTIONS(X)  \
  X(cuInit)                        \
  X(cuDriverGetVersion)            \
  X(cuGetErrorString)              \
  X(cuDeviceGetCount)              \
  X(cuDeviceGet)                   \
  X(cuDeviceGetName)               \
  X(cuDeviceGetUuid)               \
  X(cuDeviceGetAttribute)          \
  X(cuDeviceTotalMem)              \
  X(cuDevicePrimaryCtxRetain)      \
  X(cuDevicePrimaryCtxRelease)     \
  X(cuCtxGetCurrent)               \
  X(cuCtxSetCurrent)               \
  X(cuCtxSetLimit)                 \
  X(cuMemAlloc)                    \
  X(cuMemFree)                     \
  X(cuMemHostAlloc)                \
  X(cuMemFreeHost)                 \
  X(cuMemGetInfo)                  \
  X(cuMemGetAllocationGranularity) \
  X(cuMemAddressReserve)           \
  X(cuMemAddressFree)              \
  X(cuMemCreate)                   \
  X(cuMemRelease)                  \
  X(cuMemMap)                      \
  X(cuMemUnmap)                    \
  X(cuMemSetAccess)                \
  X(cuPointerGetAttribute)         \
  X(cuMemcpyHtoDAsync)             \
  X(cuMemcpyDtoHAsync)             \
  X(cuMemcpyDtoDAsync)             \
  X(cuLinkCreate)                  \
  X(cuLinkAddData)                 \
  X(cuLinkComplete)                \
  X(cuLinkDestroy)                 \
  X(cuModuleLoadData)              \
  X(cuModuleUnload)                \
  X(cuModuleGetFunction)           \
  X(cuModuleGetGlobal)             \
  X(cuFuncGetAttribute)            \
  X(cuLaunchKernel)                \
  X(cuStreamCreate)                \
  X(cuStreamDestroy)               \
  X(cuStreamSynchronize)           \
  X(cuStreamQuery)                 \
  X(cuStreamWaitEvent)             \
  X(cuEventCreate)                 \
  X(cuEventDestroy)                \
  X(cuEventSynchronize)            \
  X(cuEventRecord)

namespace ferry::cuda {

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define FERRY_DECLARE(function) decltype(&::function) function = nullptr;
  FERRY_DRIVER_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
  /// cuEventElapsedTime in its first version, since CUDA 13's header names one that old drivers
  /// lack.
  CUresult (*elapsed_time)(float* milliseconds, CUevent start, CUevent end) = nullptr;
  /// On the thread's own default stream, which does not wait for other queues.
  decltype(&::cuMemcpyHtoD) blocking_upload = nullptr;
  decltype(&::cuMemcpyDtoH) blocking_download = nullptr;
};

/// Filled in by `open_driver`, and constant from then on.
extern Driver driver;

/// Throws FERRY_NOT_FOUND if this machine has no driver or no GPU.
void open_driver();

/// A call was refused for its arguments, as one is in the wrong context. It has done nothing.
class Refused : public plugin::Failure {
  using Failure::Failure;
};

[[noreturn]] void fail(CUresult result, const char* call);

inline void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) fail(result, call);
}

}  // namespace ferry::cuda

/// Calls a driver function, and throws if it fails.
#define FERRY_CUDA(function, ...) \
  ::ferry::cuda::check(::ferry::cuda::driver.function(__VA_ARGS__), #function)
