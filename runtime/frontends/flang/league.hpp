// How a device that runs host code calls one of Flang's kernels. They are written as for a GPU,
// with no call that starts teams: each team runs the whole kernel.
#pragma once

#include <ferry/plugin.h>

#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::flang {

struct KernelTraits {
  /// It may have a `parallel` construct.
  bool starts_threads;
  /// Its caller has a team to hide, and shares the cores with the rest of that.
  bool needs_own_thread;
};

FerryHostCall host_call_for(int device_number, KernelTraits traits,
                            const clang::KernelArguments& arguments);

}  // namespace ferry::flang
