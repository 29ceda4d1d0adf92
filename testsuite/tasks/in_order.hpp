// Lets one test body serve the host device and the stand-in driver, whose device memory is the
// host's and whose callbacks run in stream order.
#pragma once

#include <dlfcn.h>

#include <ferry/tasks.hpp>

// The driver's own names for these, since UndefinedBehaviorSanitizer compares them at each call.
struct CUstream_st;
enum cudaError_enum : unsigned;  // NOLINT(readability-identifier-naming,performance-enum-size)

namespace ferry::test {

inline void in_order(const tasks::DeviceCall& call, std::function<void()> work) {
  if (call.is_on_host()) return work();
  using Callback = void(CUstream_st*, cudaError_enum, void*);
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  static const auto add =
      reinterpret_cast<cudaError_enum (*)(CUstream_st*, Callback*, void*, unsigned)>(
          dlsym(driver, "cuStreamAddCallback"));
  Callback* const run = [](CUstream_st* /*stream*/, cudaError_enum /*status*/, void* data) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(data)))();
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks)
  add(static_cast<CUstream_st*>(call.stream()), run, new std::function(std::move(work)), 0);
}

}  // namespace ferry::test
