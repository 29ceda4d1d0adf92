// The CUDA driver's functions. The library is opened at run time, so that the plugin also loads
// where there is none.
#pragma once

#include "plugins/common/guard.hpp"
#include "plugins/cuda/driver_api.hpp"

// Many of these names are macros for their current versions, such as cuMemAlloc_v2.
#define FERRY_DRIVER_FUNCTIONS(X)  \
  X(cuInit)                        \
  X(cuDriverGetVersion)            \
  X(cuGetErrorString)              \
  X(cuDeviceGetCount)              \
  X(cuDeviceGet)                   \
  X(cuDeviceGetName)               \
  X(cuDeviceGetAttribute)          \
  X(cuDeviceTotalMem)              \
  X(cuDevicePrimaryCtxRetain)      \
  X(cuDevicePrimaryCtxRelease)     \
  X(cuCtxGetCurrent)               \
  X(cuCtxSetCurrent)               \
  X(cuCtxGetDevice)                \
  X(cuCtxSetLimit)                 \
  X(cuCtxEnablePeerAccess)         \
  X(cuDeviceCanAccessPeer)         \
  X(cuMemAlloc)                    \
  X(cuMemAllocManaged)             \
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
  X(cuPointerGetAttributes)        \
  X(cuMemcpyHtoDAsync)             \
  X(cuMemcpyDtoHAsync)             \
  X(cuMemcpyDtoDAsync)             \
  X(cuMemcpyPeerAsync)             \
  X(cuLinkCreate)                  \
  X(cuLinkAddData)                 \
  X(cuLinkComplete)                \
  X(cuLinkDestroy)                 \
  X(cuModuleLoadData)              \
  X(cuModuleUnload)                \
  X(cuModuleGetFunction)           \
  X(cuModuleGetGlobal)             \
  X(cuFuncGetAttribute)            \
  X(cuFuncSetAttribute)            \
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
  /// The second version, where there is one, tells the instances of a partitioned GPU apart.
  decltype(&::cuDeviceGetUuid) device_uuid = nullptr;
  /// On the thread's own default stream, which does not wait for other queues.
  decltype(&::cuMemcpyHtoD) blocking_upload = nullptr;
  decltype(&::cuMemcpyDtoH) blocking_download = nullptr;
};

/// That of the last `open_driver`. A process that opens a device calls that no more.
extern Driver driver;

/// Opens NVIDIA's driver, or else the library at `path`. Throws FERRY_NOT_FOUND if this machine has
/// no driver or no GPU.
void open_driver(const char* path);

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
