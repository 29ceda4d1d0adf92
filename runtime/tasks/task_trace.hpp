// Tells the observer when each task ran, if it wants timing. It never changes, so the parts of a
// scheduler each keep a copy, and use it without a lock.
#pragma once

#include <chrono>

#include "runtime/tasks/device_work.hpp"

namespace ferry::graph {

class TaskTrace {
 public:
  using Clock = std::chrono::steady_clock;

  /// `observer` may be null.
  explicit TaskTrace(Observer* observer)
      : observer_(observer != nullptr && observer->detail() == Observer::Detail::timing ? observer
                                                                                        : nullptr) {
  }

  [[nodiscard]] bool is_on() const { return observer_ != nullptr; }
  [[nodiscard]] Clock::time_point now() const {
    return is_on() ? Clock::now() : Clock::time_point{};
  }

  void ran(const Task& task, Clock::time_point start) const {
    if (!is_on()) return;
    const event::TaskRan ran{task.name, task.id, task.predecessors, {start, Clock::now() - start}};
    observer_->observe({}, {ran, site_of(task)});
  }

 private:
  Observer* observer_;
};

}  // namespace ferry::graph
