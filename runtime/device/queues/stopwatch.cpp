#include "runtime/device/queues/stopwatch.hpp"

#include <algorithm>
#include "runtime/base/text.hpp"

namespace ferry {

using Clock = std::chrono::steady_clock;

void Stopwatch::Call::begin(QueueChoice queue) {
  stopwatch_->backend_.emit({.kind = Event::Kind::call,
                             .name = InEntryPoint::current_name(),
                             .number = queue.own_number()});
  start_ = Clock::now();
}

void Stopwatch::Call::end() noexcept {
  try {
    stopwatch_->backend_.emit({.kind = Event::Kind::call,
                               .is_end = true,
                               .name = InEntryPoint::current_name(),
                               .start = start_,
                               .duration = Clock::now() - start_});
    stopwatch_->collect();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
                                     // The program's work comes first.
  }
}

Stopwatch::~Stopwatch() {
  for (FerryStamp* stamp : stamps_) backend_.table().destroy_stamp(stamp);
}

FerryStamp* Stopwatch::record(const Queue& queue) {
  FerryStamp* stamp = nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) {
      backend_.check(backend_.table().create_stamp(backend_.handle(), &stamp), "time its work");
      stamps_.push_back(stamp);
    } else {
      stamp = spare_.back();
      spare_.pop_back();
    }
  }
  backend_.check(backend_.table().record_stamp(stamp, queue.handle), "time its work");
  return stamp;
}

Stopwatch::Lap Stopwatch::start(const Queue& queue) {
  return {{.kind = Event::Kind::device_work, .site = current_site(), .start = Clock::now()},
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
  const auto interval = [this](FerryStamp* first, FerryStamp* second) {
    std::int64_t count = 0;
    const bool known =
        first != nullptr && backend_.table().stamp_interval(first, second, &count) == FERRY_OK;
    return known ? std::optional(std::chrono::nanoseconds(count)) : std::nullopt;
  };
  auto& [event, start, end] = track.laps.front();
  const auto duration = interval(start, end);
  if (!duration) return false;

  const Clock::time_point earliest = std::max(event.start, track.busy_until);
  const auto since_reference = interval(reference_, start);
  event.start = std::clamp(since_reference ? reference_time_ + *since_reference : earliest,
                           earliest, std::max(earliest, Clock::now() - *duration));
  event.duration = *duration;
  event.queue = track.name;
  track.busy_until = reference_time_ = event.start + event.duration;
  spare_.push_back(start);
  if (FerryStamp* old = std::exchange(reference_, end)) spare_.push_back(old);
  backend_.tell_observer(event);
  return true;
}

}  // namespace ferry
