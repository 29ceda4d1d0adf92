// Times a device's work for the observers, without ever waiting for it. It has a mutex of its own,
// and is used without the device's.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "runtime/device/backend/backend.hpp"
#include "runtime/device/queues/queue.hpp"

namespace ferry {

class Stopwatch {
 public:
  struct Lap {
    /// Its start is when the work was handed over, until the device's time is known.
    Event event;
    FerryStamp* start = nullptr;
    FerryStamp* end = nullptr;
  };

  /// Tells the observers of a call's start and end, and then of the work that has finished.
  class Call {
   public:
    explicit Call(Stopwatch& stopwatch, QueueChoice queue = {})
        : stopwatch_(stopwatch.backend_.reports_calls() ? &stopwatch : nullptr) {
      if (stopwatch_ != nullptr) begin(queue);
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
      if (stopwatch_ != nullptr) end();
    }

   private:
    void begin(QueueChoice queue);
    void end() noexcept;

    Stopwatch* stopwatch_;
    std::chrono::steady_clock::time_point start_;
  };

  explicit Stopwatch(const Backend& backend) : backend_(backend) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  /// The queues must have finished.
  ~Stopwatch();

  // For the thread that has taken the queue.
  Lap start(const Queue& queue);
  void stop(const Queue& queue, Lap lap);

  /// Emits a `device_work` event for each lap that has ended.
  void collect();

 private:
  struct Track {
    std::string name;
    std::deque<Lap> laps{};
    std::chrono::steady_clock::time_point busy_until{};
  };

  FerryStamp* record(const Queue& queue);
  bool collect_first(Track& track);

  const Backend& backend_;
  std::mutex mutex_;
  std::map<QueueId, Track> tracks_;
  std::vector<FerryStamp*> stamps_;
  std::vector<FerryStamp*> spare_;
  /// The end that was collected last, with its time on the host's clock.
  FerryStamp* reference_ = nullptr;
  std::chrono::steady_clock::time_point reference_time_;
};

}  // namespace ferry
