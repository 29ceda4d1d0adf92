#include "runtime/device/launch/tuner.hpp"

#include <bit>

namespace ferry {

Tuner::Entry* Tuner::choose(Submission& submission, FerryLaunch& launch, Leeway leeway) {
  if (leeway.most_blocks <= 1) return nullptr;
  std::uint32_t& blocks = launch.grid[0];
  Entry& entry =
      entries_
          .try_emplace({launch.kernel, std::bit_floor(leeway.work), blocks, leeway.most_blocks},
                       backend_, BlockSearch(blocks, leeway.most_blocks))
          .first->second;
  if (!entry.in_use && entry.timed.sequence != 0) collect(submission, entry);
  blocks = entry.search.best();
  if (entry.in_use || entry.timed.sequence != 0) return nullptr;
  const BlockSearch::Launch next = entry.search.next();
  blocks = next.blocks;
  entry.in_use = next.timed;
  return next.timed ? &entry : nullptr;
}

void Tuner::collect(Submission& submission, Entry& entry) {
  if (!submission.timeline.is_done(entry.timed) && !std::has_single_bit(++entry.launches_since))
    return;
  entry.in_use = true;
  const auto time = without(submission.lock, [&] { return entry.end.since(entry.start); });
  entry.in_use = false;
  // If the device has failed, the launch will say so.
  if (!time) return;
  entry.timed = {};
  entry.search.report(*time);
}

void Tuner::start(Submission& submission, Entry& entry) {
  const Unlocked unlocked(submission.lock);
  entry.end.prepare();
  entry.start.record(submission.queue.stream);
}

void Tuner::end(Submission& submission, Entry& entry) {
  without(submission.lock, [&] { entry.end.record(submission.queue.stream); });
  entry.timed = submission.now;
  entry.launches_since = 0;
  entry.in_use = false;
}

}  // namespace ferry
