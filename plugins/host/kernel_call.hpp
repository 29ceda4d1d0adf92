// Calls a kernel on the current thread.
#pragma once

#include <ferry/plugin.h>

namespace ferry::host {

/// A FerryKernel of this plugin is the address of a function whose parameters are all words.
void call_kernel(const FerryLaunch& launch);

}  // namespace ferry::host
