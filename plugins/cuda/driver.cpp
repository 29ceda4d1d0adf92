#include "plugins/cuda/driver.hpp"

#include <dlfcn.h>

#include <string>

#include "plugins/common/guard.hpp"

namespace ferry::cuda {

using plugin::Failure;

Driver driver;

namespace {

template <class Function>
void resolve(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) {
    throw Failure(FERRY_FAILED, std::string("libcuda.so.1 lacks ") + name +
                                    "; Ferry needs a driver for CUDA 11.4 or later");
  }
}

template <class Function>
void resolve_variant(void* library, const std::string& name, const char* suffix,
                     Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, (name + suffix).c_str()));
  if (function == nullptr) resolve(library, name.c_str(), function);
}

/// These come from whichever call follows the kernel, and from all later ones.
bool is_kernel_fault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

}  // namespace

void open_driver(const char* path) {
  void* library = dlopen(path != nullptr ? path : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr && path != nullptr) throw Failure(FERRY_FAILED, dlerror());
  if (library == nullptr) {
    throw Failure(FERRY_NOT_FOUND, std::string("there is no NVIDIA driver (") + dlerror() + ")");
  }
#define FERRY_NAME_OF(function) #function
#define FERRY_RESOLVE(function) resolve(library, FERRY_NAME_OF(function), driver.function);
  FERRY_DRIVER_FUNCTIONS(FERRY_RESOLVE)
#undef FERRY_RESOLVE
#undef FERRY_NAME_OF
  resolve(library, "cuEventElapsedTime", driver.elapsed_time);
  resolve_variant(library, "cuDeviceGetUuid", "_v2", driver.device_uuid);
  // A driver that has only the legacy stream's version waits for more, which is safe.
  resolve_variant(library, "cuMemcpyHtoD_v2", "_ptds", driver.blocking_upload);
  resolve_variant(library, "cuMemcpyDtoH_v2", "_ptds", driver.blocking_download);

  const CUresult result = driver.cuInit(0);
  if (result == CUDA_ERROR_NO_DEVICE)
    throw Failure(FERRY_NOT_FOUND,
                  path != nullptr ? "it found no device" : "the NVIDIA driver sees no GPU");
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    throw Failure(FERRY_NOT_FOUND, "libcuda.so.1 is the CUDA toolkit's stub, not a driver");
  }
  check(result, "cuInit");
}

void fail(CUresult result, const char* call) {
  const char* reason = nullptr;
  driver.cuGetErrorString(result, &reason);
  const std::string cause = std::string(reason != nullptr ? reason : "unknown error") +
                            " (CUDA error " + std::to_string(result) + ")";
  if (is_kernel_fault(result)) throw Failure(FERRY_KERNEL_FAILED, cause);
  std::string message = std::string(call) + ": " + cause;
  if (result == CUDA_ERROR_DEINITIALIZED) {
    message +=
        "; its exit handler has run. Ferry holds that back only under `ferry run`, or where "
        "the executable itself links Ferry";
  }
  if (result == CUDA_ERROR_INVALID_CONTEXT || result == CUDA_ERROR_CONTEXT_IS_DESTROYED ||
      result == CUDA_ERROR_INVALID_HANDLE || result == CUDA_ERROR_INVALID_VALUE) {
    throw Refused(FERRY_FAILED, message);
  }
  throw Failure(result == CUDA_ERROR_OUT_OF_MEMORY ? FERRY_OUT_OF_MEMORY : FERRY_FAILED, message);
}

}  // namespace ferry::cuda
