// Makes findings of a kernel's races. All the races on one variable are seen together, since they
// tell which clause is missing.
#pragma once

#include <span>

#include "runtime/events/gpu_watcher.hpp"

namespace ferry::check::gpu {

/// On the thread that launched the kernel, with the records' mutex held.
void report_races(GpuWatcher::Model model, std::span<const GpuWatcher::Race> races);

}  // namespace ferry::check::gpu
