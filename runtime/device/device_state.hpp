// All that a device's mutex guards, for the device and its operations.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>

#include "mapping/planner.hpp"
#include "mapping/present_table.hpp"
#include "runtime/base/settings.hpp"
#include "runtime/device/backend.hpp"
#include "runtime/device/pool.hpp"
#include "runtime/device/timeline.hpp"

namespace ferry {

struct DeviceState {
  DeviceState(const Backend& device, const Settings& settings)
      : backend(device),
        always_block(settings.blocking),
        rules(settings.rules),
        memory(device, Pool::Kind::device_memory, settings.memory_limit),
        staging(device, Pool::Kind::staging, {}),
        timeline(device, memory.arena(), staging.arena()) {}

  const Backend& backend;
  const bool always_block;
  const Rules rules;
  std::mutex mutex;
  PresentTable table;
  Planner planner{table};
  Pool memory;
  Pool staging;
  /// Last, so that the queues have finished before their memory goes.
  Timeline timeline;
};

/// The steps that one request for device memory takes, the cheapest first, as it keeps failing.
class RoomMaker {
 public:
  explicit RoomMaker(DeviceState& state) : state_(state) {}

  /// True if blocks of these sizes are worth asking for again. The caller must have no ticket
  /// outstanding.
  bool make_room(Lock& lock, std::span<const std::size_t> sizes);

 private:
  bool reclaim(Lock& lock);

  DeviceState& state_;
  bool reclaimed_ = false;
  bool drained_ = false;
};

}  // namespace ferry
