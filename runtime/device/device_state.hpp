// All that a device's mutex guards, for the device and its operations.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>

#include "mapping/planner.hpp"
#include "mapping/present_table.hpp"
#include "runtime/device/backend/backend.hpp"
#include "runtime/device/launch/tuner.hpp"
#include "runtime/device/memory/pager.hpp"
#include "runtime/device/memory/pool.hpp"
#include "runtime/device/queues/stopwatch.hpp"
#include "runtime/device/queues/timeline.hpp"
#include "runtime/device/transfer/pipeline.hpp"
#include "runtime/device/transfer/scalar_watch.hpp"
#include "runtime/events/checker.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry {

struct DeviceState {
  DeviceState(const Backend& device, const Settings& settings, const MemoryBudget& budget)
      : backend(device),
        always_block(settings.blocking),
        tunes(settings.tune),
        rules(settings.rules),
        reports_leftovers(settings.log >= LogLevel::operations),
        memory(device, Pool::Kind::device_memory, budget),
        staging(device, Pool::Kind::staging),
        pipeline(device),
        tuner(device, timeline),
        stopwatch(device),
        timeline(device, memory.arena(), staging.arena()) {
    if (budget.page_bytes != 0)
      pager =
          std::make_unique<Pager>(device, memory, timeline, milestones, totals, settings.eviction);
  }

  /// Keeps other users of the device, such as cuBLAS, from being starved by memory that lies idle.
  void give_back_surplus(Lock& lock) {
    if (memory.arena().zone().idle_bytes() > most_idle_bytes()) trim(lock, most_idle_bytes());
  }
  /// The caller must have no ticket outstanding.
  void trim(Lock& lock, std::size_t keep_bytes);
  [[nodiscard]] std::size_t most_idle_bytes() const { return backend.info().memory_bytes / 8; }

  const Backend& backend;
  const bool always_block;
  const bool tunes;
  const Rules rules;
  const bool reports_leftovers;
  std::mutex mutex;
  PresentTable table;
  Planner planner{table, checker != nullptr ? Spacing::guarded : Spacing::tight};
  Pool memory;
  Pool staging;
  /// Writes of calls that have returned, which nothing could have looked for yet.
  std::unique_ptr<WriteBuffer> held_writes = std::make_unique<WriteBuffer>();
  /// The work that last sent them. All later work follows it.
  Ticket held_writes_sent;
  Pipeline pipeline;
  /// The work that last used it, which has the pipeline to its queue until it is done.
  Ticket pipeline_user;
  Tuner tuner;
  Stopwatch stopwatch;
  Totals totals;
  ScalarWatch scalars;
  Milestones milestones{backend, timeline};
  /// Null unless the device evicts.
  std::unique_ptr<Pager> pager;
  /// Last, so that the queues have finished before their memory goes.
  Timeline timeline;
};

/// The steps that one request for device memory takes, the cheapest first, as it keeps failing.
class RoomMaker {
 public:
  /// `own` is the queue that the caller has taken, if any.
  explicit RoomMaker(DeviceState& state, const Queue* own = nullptr) : state_(state), own_(own) {}

  /// True if blocks of these sizes are worth asking for again. The caller must have no ticket
  /// outstanding.
  bool make_room(Lock& lock, std::span<const std::size_t> sizes);

  /// Likewise for memory that the pager has not admitted.
  bool make_resident(Lock& lock, std::span<const Reached> reach);

 private:
  bool reclaim(Lock& lock);
  bool drain(Lock& lock);

  DeviceState& state_;
  const Queue* own_;
  bool reclaimed_ = false;
  bool drained_ = false;
  bool trimmed_ = false;
  std::optional<Pager::Turn> turn_;
};

}  // namespace ferry
