#include "runtime/device/report/stopwatch.hpp"

#include <algorithm>

#include "runtime/base/text.hpp"

namespace ferry {

Stamp* Stopwatch::record(const Queue& queue) {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) spare_.push_back(&stamps_.emplace_back(backend_, "time its work"));
  Stamp* stamp = spare_.back();
  spare_.pop_back();
  lock.unlock();
  stamp->record(queue.stream);
  return stamp;
}

Stopwatch::Lap Stopwatch::start(const Queue& queue, event::DeviceWork::Kind kind) {
  return {
      {.kind = kind, .time = {.start = std::chrono::steady_clock::now()}, .context = call_context},
      current_site(),
      record(queue)};
}

void Stopwatch::stop(const Queue& queue, Lap lap) {
  lap.end = record(queue);
  const std::lock_guard lock(mutex_);
  Track& track = tracks_[queue.id];
  if (track.name.empty())
    track.name = queue.blocking || !queue.number ? text("{} ({})", name_of(queue), queue.id)
                                                 : name_of(queue);
  track.laps.push_back(lap);
}

void Stopwatch::collect() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, track] : tracks_) {
    while (!track.laps.empty() && collect_first(track)) track.laps.pop_front();
  }
}

/// A device tells only intervals. The one from the reference places the work, and the host's own
/// clock corrects that: work starts after it is handed over, and ends before it is seen to have
/// ended.
bool Stopwatch::collect_first(Track& track) {
  auto& [work, site, start, end] = track.laps.front();
  const auto duration = end->since(*start);
  if (!duration) return false;

  const std::chrono::steady_clock::time_point earliest =
      std::max(work.time.start, track.busy_until);
  const auto since_reference = reference_ != nullptr ? start->since(*reference_) : std::nullopt;
  work.time = {std::clamp(since_reference ? reference_time_ + *since_reference : earliest, earliest,
                          std::max(earliest, std::chrono::steady_clock::now() - *duration)),
               *duration};
  work.queue = track.name;
  track.busy_until = reference_time_ = work.time.end();
  spare_.push_back(start);
  if (Stamp* old = std::exchange(reference_, end)) spare_.push_back(old);
  backend_.events().tell_observer({work, site});
  return true;
}

}  // namespace ferry
