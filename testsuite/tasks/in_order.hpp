// Lets one test body serve the host device and the stand-in driver, whose device memory is the
// host's and whose callbacks run in stream order.
#pragma once

#include <dlfcn.h>

#include <ferry/tasks.hpp>

namespace ferry::test {

inline void in_order(const tasks::DeviceCall& call, std::function<void()> work) {
  if (call.is_on_host()) return work();
  using Callback = void(void*, int, void*);
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  static const auto add = reinterpret_cast<int (*)(void*, Callback*, void*, unsigned)>(
      dlsym(driver, "cuStreamAddCallback"));
  Callback* const run = [](void* /*stream*/, int /*status*/, void* data) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(data)))();
  };
  add(call.stream(), run, new std::function<void()>(std::move(work)),
      0);  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
}

}  // namespace ferry::test
