#include "runtime/device/queues/milestones.hpp"

#include <algorithm>

namespace ferry {

Milestones::~Milestones() {
  for (FerryFence* fence : fences_) backend_.table().destroy_fence(backend_.handle(), fence);
}

void Milestones::record(Lock& lock, const Queue& queue, Ticket ticket) {
  const FerryPlugin& table = backend_.table();
  if (table.wait_fence == nullptr) return;
  // A later one serves for the oldest, with a longer wait.
  constexpr std::size_t most = 256;
  while (!recorded_.empty() &&
         (recorded_.size() >= most || timeline_.is_done(recorded_.front().ticket))) {
    spare_.push_back(recorded_.front().fence);
    recorded_.pop_front();
  }
  FerryFence* fence = nullptr;
  if (spare_.empty()) {
    {
      const Unlocked unlocked(lock);
      backend_.check(table.create_fence(backend_.handle(), &fence), "create a fence");
    }
    fences_.push_back(fence);
  } else {
    fence = spare_.back();
    spare_.pop_back();
  }
  {
    const Unlocked unlocked(lock);
    backend_.check(table.record_fence(fence, queue.handle), "mark a place in a queue");
  }
  recorded_.push_back({ticket, fence});
}

void Milestones::wait(Lock& lock, Ticket ticket) {
  if (timeline_.is_done(ticket)) return;
  const auto found = std::ranges::find_if(recorded_, [ticket](const Milestone& milestone) {
    return milestone.ticket.queue == ticket.queue && milestone.ticket.sequence >= ticket.sequence;
  });
  if (found == recorded_.end()) return timeline_.wait(lock, ticket);
  const Milestone milestone = *found;
  recorded_.erase(found);
  {
    const Unlocked unlocked(lock);
    backend_.check(backend_.table().wait_fence(milestone.fence), "finish its work");
  }
  spare_.push_back(milestone.fence);
  timeline_.mark_completed(milestone.ticket);
}

}  // namespace ferry
