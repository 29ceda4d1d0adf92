// Fences after queued work, so that an eviction or a task waits for that work and not for
// all that the queue has been given since. Guarded by the device's mutex.
#pragma once

#include <deque>
#include <vector>

#include "runtime/device/queues/timeline.hpp"

namespace ferry {

class Milestones {
 public:
  Milestones(const Backend& backend, Timeline& timeline) : backend_(backend), timeline_(timeline) {}
  Milestones(const Milestones&) = delete;
  Milestones& operator=(const Milestones&) = delete;

  /// All work up to the ticket has reached the queue, which the caller has taken.
  void record(Lock& lock, const Queue& queue, Ticket ticket);
  void wait(Lock& lock, Ticket ticket);

 private:
  struct Milestone {
    Ticket ticket;
    Fence* fence;
  };

  const Backend& backend_;
  Timeline& timeline_;
  std::deque<Milestone> recorded_;
  std::vector<Fence*> spare_;
  std::deque<Fence> fences_;
};

}  // namespace ferry
