#include "runtime/device/launch/tuner.hpp"

#include <bit>

namespace ferry {

Tuner::~Tuner() {
  for (const auto& [key, entry] : entries_) {
    for (FerryStamp* stamp : {entry.start, entry.end}) {
      if (stamp != nullptr) backend_.table().destroy_stamp(stamp);
    }
  }
}

Tuner::Entry* Tuner::choose(Lock& lock, FerryLaunch& launch, Leeway leeway) {
  if (leeway.most_blocks <= 1 || !backend_.has_stamps()) return nullptr;
  std::uint32_t& blocks = launch.grid[0];
  Entry& entry =
      entries_
          .try_emplace({launch.kernel, std::bit_floor(leeway.work), blocks, leeway.most_blocks},
                       Entry{BlockSearch(blocks, leeway.most_blocks)})
          .first->second;
  if (!entry.in_use && entry.timed.sequence != 0) collect(lock, entry);
  blocks = entry.search.best();
  if (entry.in_use || entry.timed.sequence != 0) return nullptr;
  const BlockSearch::Launch next = entry.search.next();
  blocks = next.blocks;
  entry.in_use = next.timed;
  return next.timed ? &entry : nullptr;
}

void Tuner::collect(Lock& lock, Entry& entry) const {
  if (!timeline_.is_done(entry.timed) && !std::has_single_bit(++entry.launches_since)) return;
  entry.in_use = true;
  std::int64_t nanoseconds = 0;
  FerryStatus status = FERRY_OK;
  {
    const Unlocked unlocked(lock);
    status = backend_.table().stamp_interval(entry.start, entry.end, &nanoseconds);
  }
  entry.in_use = false;
  // If the device has failed, the launch will say so.
  if (status != FERRY_OK) return;
  entry.timed = {};
  entry.search.report(std::chrono::nanoseconds(nanoseconds));
}

void Tuner::start(Lock& lock, Entry& entry, FerryQueue* queue) const {
  const Unlocked unlocked(lock);
  for (FerryStamp** stamp : {&entry.start, &entry.end}) {
    if (*stamp != nullptr) continue;
    backend_.check(backend_.table().create_stamp(backend_.handle(), stamp), "time a kernel");
  }
  backend_.check(backend_.table().record_stamp(entry.start, queue), "time a kernel");
}

void Tuner::end(Lock& lock, Entry& entry, FerryQueue* queue, Ticket launch) const {
  {
    const Unlocked unlocked(lock);
    backend_.check(backend_.table().record_stamp(entry.end, queue), "time a kernel");
  }
  entry.timed = launch;
  entry.launches_since = 0;
  entry.in_use = false;
}

}  // namespace ferry
