#include "runtime/device/queues/timeline.hpp"

#include <algorithm>
#include <cassert>

#include "runtime/base/text.hpp"

namespace ferry {
namespace {

FerryQueueKind kind_for(QueueChoice choice, const Policy& policy) {
  if (choice.blocks() || policy.all_streams_block) return FERRY_QUEUE_BLOCKING;
  return choice.kind == QueueChoice::Kind::task ? FERRY_QUEUE_BACKGROUND : FERRY_QUEUE_ASYNCHRONOUS;
}

}  // namespace

std::string name_of(const Queue& queue) {
  if (queue.blocking) return "a synchronous call";
  if (!queue.number) return "a queue that several numbers share";
  if (*queue.number <= first_interop_queue) return "an interop stream";
  if (*queue.number <= first_task_queue)
    return text("nowait queue {}", first_task_queue - *queue.number);
  return *queue.number < 0 ? "the default queue" : text("queue {}", *queue.number);
}

void Timeline::let_work_finish() const noexcept {
  for (const Queue* queue : busy_) queue->stream.try_to_wait();
}

Queue& Timeline::add_queue(bool blocking) {
  return *queues_.emplace_back(
      std::make_unique<Queue>(backend_, static_cast<QueueId>(queues_.size()), blocking));
}

void Timeline::dedicate(int number) {
  if (numbered_.contains(number)) return;
  Queue& queue = add_queue(false);
  queue.number = number;
  numbered_.emplace(number, &queue);
}

Queue* Timeline::find(int number) const {
  const auto found = numbered_.find(number);
  if (found != numbered_.end()) return found->second;
  return number <= first_task_queue ? nullptr
                                    : overflow_[static_cast<unsigned>(number) % overflow_queues];
}

Queue& Timeline::choose(QueueChoice choice) {
  if (choice.blocks()) {
    if (spare_blocking_.empty()) return add_queue(true);
    Queue& queue = *spare_blocking_.back();
    spare_blocking_.pop_back();
    return queue;
  }
  if (choice.number <= first_task_queue) dedicate(choice.number);
  if (Queue* queue = find(choice.number)) return *queue;
  if (numbered_.size() < most_dedicated_queues) {
    dedicate(choice.number);
  } else {
    overflow_[static_cast<unsigned>(choice.number) % overflow_queues] = &add_queue(false);
  }
  return *find(choice.number);
}

template <class Predicate>
void Timeline::sleep_until(Lock& lock, Predicate holds) {
  ++sleepers_;
  changed_.wait(lock, holds);
  --sleepers_;
}

Queue& Timeline::take(Lock& lock, QueueChoice choice) {
  account_for_foreign_work();
  Queue& queue = choose(choice);
  sleep_until(lock, [&] { return !queue.taken; });
  queue.taken = true;
  if (queue.stream.is_open()) return queue;
  try {
    const Unlocked unlocked(lock);
    queue.stream.open(kind_for(choice, policy_));
  } catch (...) {
    give_back(queue);
    throw;
  }
  return queue;
}

void Timeline::give_back(Queue& queue) {
  // After a failure, nobody must be left waiting for a submission that will not come.
  queue.submitted = queue.planned;
  queue.launching = nullptr;
  queue.taken = false;
  if (queue.blocking) spare_blocking_.push_back(&queue);
  wake_sleepers();
}

void Timeline::share(Queue& queue) {
  if (std::ranges::find(shared_, &queue) == shared_.end()) shared_.push_back(&queue);
}

void Timeline::account_for_foreign_work() {
  for (Queue* queue : shared_) {
    // One that is taken gets a ticket from its taker.
    if (!queue->taken) queue->submitted = issue(*queue).sequence;
  }
}

Ticket Timeline::issue(Queue& queue) {
  assert(HeldLocks::has(LockRank::device));
  ++sequence_;
  if (!queue.busy()) {
    queue.oldest_unfinished = sequence_;
    queue.place_among_busy = busy_.size();
    busy_.push_back(&queue);
  }
  queue.planned = sequence_;
  return {queue.id, sequence_};
}

void Timeline::mark_submitted(Ticket ticket) {
  Queue& queue = *queues_[ticket.queue];
  assert(queue.taken && queue.submitted <= ticket.sequence && ticket.sequence <= queue.planned);
  queue.submitted = ticket.sequence;
  wake_sleepers();
}

void Timeline::advance(Ticket done) {
  Queue& queue = *queues_[done.queue];
  assert(done.sequence <= queue.submitted && "nothing retires before the plugin has it");
  queue.completed = done.sequence;
  queue.oldest_unfinished = done.sequence + 1;
  if (!queue.busy()) {
    busy_.back()->place_among_busy = queue.place_among_busy;
    busy_[queue.place_among_busy] = busy_.back();
    busy_.pop_back();
  }
  memory_.retire(done);
  staging_.retire(done);

  auto dependence = queue.dependences.begin();
  for (; dependence != queue.dependences.end() && dependence->own_sequence <= done.sequence;
       ++dependence) {
    newly_done_.push_back(dependence->awaited);
  }
  queue.dependences.erase(queue.dependences.begin(), dependence);
}

void Timeline::mark_completed(Ticket ticket) {
  if (!is_done(ticket)) advance(ticket);
  while (!newly_done_.empty()) {
    const Ticket done = newly_done_.back();
    newly_done_.pop_back();
    if (!is_done(done)) advance(done);
  }

  if (memory_.waits_for_all_queues()) {
    std::uint64_t oldest = sequence_ + 1;
    for (const Queue* queue : busy_) oldest = std::min(oldest, queue->oldest_unfinished);
    memory_.retire_all_before(oldest);
  }
  // Sweeping only when the number has doubled keeps the cost per download constant.
  if (downloads_.size() > (busy_.empty() ? 0 : 2 * downloads_after_sweep_)) {
    downloads_.erase_if([this](Ticket download) { return is_done(download); });
    downloads_after_sweep_ = downloads_.size();
  }
}

Ticket Timeline::tail(int number) const {
  const Queue* queue = find(number);
  return queue == nullptr ? Ticket{} : Ticket{queue->id, queue->submitted};
}

std::vector<Ticket> Timeline::tails(Among among) const {
  std::vector<Ticket> result;
  for (const Queue* queue : busy_) {
    const bool wanted = among == Among::all || !queue->blocking;
    if (wanted && queue->submitted > queue->completed)
      result.emplace_back(queue->id, queue->submitted);
  }
  return result;
}

std::vector<Ticket> Timeline::blocking_kernels() const {
  std::vector<Ticket> result;
  result.reserve(busy_.size());
  for (const Queue* queue : busy_) result.emplace_back(queue->id, queue->last_exited_kernel);
  return result;
}

std::vector<PendingWork> Timeline::pending() const {
  std::vector<PendingWork> result;
  for (const auto& queue : queues_) {
    if (!queue->busy()) continue;
    result.push_back({name_of(*queue), queue->history.forgot_after(queue->completed),
                      queue->history.after(queue->completed)});
    if (queue->launching != nullptr) result.back().work.push_back(*queue->launching);
  }
  return result;
}

/// Returns the queue's tail, which is what a wait or a fence then covers.
Ticket Timeline::wait_until_submitted(Lock& lock, Ticket ticket) {
  const Queue& queue = *queues_[ticket.queue];
  sleep_until(lock, [&] { return queue.submitted >= ticket.sequence; });
  return {queue.id, queue.submitted};
}

void Timeline::wait(Lock& lock, Ticket ticket) {
  if (is_done(ticket)) return;
  const Ticket covered = wait_until_submitted(lock, ticket);
  const Stream& stream = queues_[ticket.queue]->stream;
  without(lock, [&] { stream.wait(); });
  mark_completed(covered);
}

void Timeline::wait(Lock& lock, Among among) {
  if (among == Among::numbered && numbered_.empty()) return;
  for (const Ticket ticket : tails(among)) wait(lock, ticket);
}

std::vector<Ticket> Timeline::planned() const {
  std::vector<Ticket> result;
  result.reserve(busy_.size());
  for (const Queue* queue : busy_) result.emplace_back(queue->id, queue->planned);
  return result;
}

void Timeline::wait_until_planned_is_done(Lock& lock) {
  for (const Ticket ticket : planned()) wait(lock, ticket);
}

bool Timeline::poll(Lock& lock, Ticket ticket) {
  if (is_done(ticket)) return true;
  const Queue& queue = *queues_[ticket.queue];
  const Ticket covered{queue.id, queue.submitted};
  if (!without(lock, [&] { return queue.stream.is_idle(); })) return false;
  mark_completed(covered);
  return is_done(ticket);
}

bool Timeline::poll(Lock& lock, Among among) {
  bool all_done = true;
  for (const Ticket ticket : tails(among)) all_done &= poll(lock, ticket);
  return all_done;
}

void Timeline::order_after(Lock& lock, Ticket now, Ticket awaited) {
  Queue& queue = *queues_[now.queue];
  if (awaited.queue == now.queue || is_done(awaited)) return;
  if (queue.behind[awaited.queue] >= awaited.sequence) return;
  const Ticket covered = wait_until_submitted(lock, awaited);
  order_after(lock, queue, queues_[awaited.queue]->stream);
  queue.behind[awaited.queue] = covered.sequence;
  queue.dependences.push_back({now.sequence, covered});
}

void Timeline::order_after(Lock& lock, Queue& queue, const Stream& other) {
  const Unlocked unlocked(lock);
  queue.fence.record(other, "order two queues");
  queue.fence.hold_back(queue.stream, "order two queues");
}

void Timeline::release(Block& block, Ticket now) {
  // The releasing queue is busy itself, so it is the only one if there is just one.
  if (!block.shared || busy_.size() == 1) {
    memory_.release_in_order(block, now);
  } else {
    memory_.release_behind_all(block, sequence_);
  }
}

void Timeline::release(Block& block) {
  account_for_foreign_work();
  if (busy_.empty()) {
    memory_.zone().free(block);
  } else {
    memory_.release_behind_all(block, sequence_);
  }
}

}  // namespace ferry
