// All that exists once cuInit has succeeded. It is guarded by one mutex, and never destroyed.
#pragma once

#include <deque>
#include <fstream>
#include <mutex>
#include <utility>

#include "runtime/events/gpu_watcher.hpp"
#include "virtual-gpu/driver/allocations.hpp"
#include "virtual-gpu/driver/handles.hpp"
#include "virtual-gpu/driver/objects.hpp"
#include "virtual-gpu/driver/scheduler.hpp"
#include "virtual-gpu/driver/settings.hpp"
#include "virtual-gpu/driver/virtual_memory.hpp"

namespace virtual_gpu::driver {

/// An H100's.
constexpr int most_block_threads = 1024;
constexpr int most_shared_bytes = 227 << 10;

struct Driver {
  Driver(std::mutex& mutex, Settings chosen)
      : settings(std::move(chosen)),
        scheduler(mutex, settings.seed),
        capacity(settings.devices, settings.memory_bytes),
        allocations(memory, capacity),
        virtual_memory(memory, capacity, settings.page_bytes) {
    while (contexts.size() < settings.devices) {
      contexts.push_back({.device = static_cast<CUdevice>(contexts.size())});
    }
    if (!settings.launches_file.empty()) std::ofstream(settings.launches_file).close();
  }

  const Settings settings;
  /// Null unless the process has Ferry's checker.
  ferry::GpuWatcher* watcher = nullptr;
  Scheduler scheduler;
  machine::MemoryMap memory;
  Capacity capacity;
  Allocations allocations;
  VirtualMemory virtual_memory;
  /// The devices' primary ones come first.
  std::deque<CUctx_st> contexts;
  Handles<CUstream_st> streams;
  Handles<CUevent_st> events;
  Handles<CUlinkState_st> links;
  Handles<CUmod_st> modules;
  Handles<CUfunc_st> functions;
};

}  // namespace virtual_gpu::driver
