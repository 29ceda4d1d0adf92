// Times a device's work for the observers, without ever waiting for it. It has a mutex of its own,
// and is used without the device's.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "runtime/device/queues/queue.hpp"

namespace ferry {

class Stopwatch {
 public:
  struct Lap {
    /// Its start is when the work was handed over, until the device's time is known.
    event::DeviceWork work;
    Site site;
    Stamp* start;
    Stamp* end = nullptr;
  };

  explicit Stopwatch(const Backend& backend) : backend_(backend) {}

  // For the thread that has taken the queue.
  Lap start(const Queue& queue, event::DeviceWork::Kind kind);
  void stop(const Queue& queue, Lap lap);

  /// Emits an event for each lap that has ended.
  void collect();

 private:
  struct Track {
    std::string name;
    std::deque<Lap> laps{};
    std::chrono::steady_clock::time_point busy_until{};
  };

  Stamp* record(const Queue& queue);
  bool collect_first(Track& track);

  const Backend& backend_;
  std::mutex mutex_;
  std::map<QueueId, Track> tracks_;
  std::deque<Stamp> stamps_;
  std::vector<Stamp*> spare_;
  /// The end that was collected last, with its time on the host's clock.
  Stamp* reference_ = nullptr;
  std::chrono::steady_clock::time_point reference_time_;
};

}  // namespace ferry
