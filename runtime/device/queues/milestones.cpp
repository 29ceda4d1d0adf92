#include "runtime/device/queues/milestones.hpp"

#include <algorithm>

namespace ferry {

void Milestones::record(Lock& lock, const Queue& queue, Ticket ticket) {
  if (!backend_.abilities().waits_for_fences) return;
  // A later one serves for the oldest, with a longer wait.
  constexpr std::size_t most = 256;
  while (!recorded_.empty() &&
         (recorded_.size() >= most || timeline_.is_done(recorded_.front().ticket))) {
    spare_.push_back(recorded_.front().fence);
    recorded_.pop_front();
  }
  if (spare_.empty()) spare_.push_back(&fences_.emplace_back(backend_));
  Fence* fence = spare_.back();
  spare_.pop_back();
  without(lock, [&] { fence->record(queue.stream, "mark a place in a queue"); });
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
  without(lock, [&] { milestone.fence->wait(); });
  spare_.push_back(milestone.fence);
  timeline_.mark_completed(milestone.ticket);
}

}  // namespace ferry
