// What a GPU kernel's reads and writes mean for the shadow. Only its first of each to a value can
// matter, and most come as rows.
#pragma once

#include "runtime/events/gpu_watcher.hpp"

namespace ferry::check::gpu {

GpuWatcher::Interest interest_in(HostRange data);
/// On a thread that counts as the kernel's.
void follow_first_use(const GpuWatcher::Use& use);

}  // namespace ferry::check::gpu
