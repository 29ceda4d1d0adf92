// The threads that sleep until something has happened in a graph, and the test for a wait that can
// never end. The graph owns it, and its mutex guards it.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "runtime/base/on_exit.hpp"
#include "runtime/tasks/task.hpp"

namespace ferry::graph {

struct Waiter {
  const std::function<bool()>& is_over;
  /// Whether the thread is in the body of one of this graph's tasks.
  bool is_task;
};

/// A graph is idle while none of its tasks is active or ready.
class Waiters {
 public:
  /// False if the wait never can be over. `break_cycle()` is the last resort before that: it says
  /// whether it has made a task ready.
  template <class IsIdle, class BreakCycle>
  bool sleep(GraphLock& lock, const Waiter& self, IsIdle is_idle, BreakCycle break_cycle) {
    waiters_.push_back(&self);
    const OnExit leave([&] { std::erase(waiters_, &self); });
    while (!self.is_over()) {
      if (is_idle() && !can_a_task_go_on() && !break_cycle()) {
        // A task that gives up lets the others go on.
        if (self.is_task || std::ranges::none_of(waiters_, &Waiter::is_task)) return false;
        progressed_.notify_all();
      }
      progressed_.wait(lock);
    }
    return true;
  }

  /// After any change that one of them may be waiting for.
  void notify(bool is_idle) {
    if (waiters_.empty()) return;
    if (is_idle ||
        std::ranges::any_of(waiters_, [](const Waiter* waiter) { return waiter->is_over(); }))
      progressed_.notify_all();
  }

 private:
  [[nodiscard]] bool can_a_task_go_on() const {
    return std::ranges::any_of(
        waiters_, [](const Waiter* waiter) { return waiter->is_task && waiter->is_over(); });
  }

  std::vector<const Waiter*> waiters_;
  Condition progressed_;
};

}  // namespace ferry::graph
