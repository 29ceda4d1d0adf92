// Launches a kernel of gpu_kernels.cu on a device task's stream, as a CUDA library would.
#pragma once

#include <dlfcn.h>

#include <array>
#include <ferry/tasks.hpp>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "plugins/cuda/driver_api.hpp"

namespace ferry::test {

/// The driver is the one that Ferry has opened. A failure fails the task.
template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const CUresult result = reinterpret_cast<Function*>(dlsym(driver, name))(arguments...);
  if (result != CUDA_SUCCESS)
    throw std::runtime_error(std::string(name) + " failed with " + std::to_string(result));
}

inline CUmodule kernels_on(int ordinal) {
  static std::mutex mutex;
  static std::map<int, CUmodule> modules;
  const std::scoped_lock lock(mutex);
  CUmodule& module = modules[ordinal];
  if (module != nullptr) return module;
  // So that the module outlasts acc_shutdown.
  CUcontext context = nullptr;
  call_driver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain", &context, ordinal);
  call_driver<decltype(cuModuleLoad)>("cuModuleLoad", &module, TASK_GPU_KERNELS);
  return module;
}

template <class... Parameters>
void launch_on_gpu(const tasks::DeviceCall& call, const char* name, unsigned threads,
                   Parameters... values) {
  CUfunction kernel = nullptr;
  call_driver<decltype(cuModuleGetFunction)>("cuModuleGetFunction", &kernel,
                                             kernels_on(call.ordinal()), name);
  std::array<void*, sizeof...(values)> parameters{static_cast<void*>(&values)...};
  call_driver<decltype(cuLaunchKernel)>("cuLaunchKernel", kernel, 1U, 1U, 1U, threads, 1U, 1U, 0U,
                                        static_cast<CUstream>(call.stream()), parameters.data(),
                                        nullptr);
}

}  // namespace ferry::test
