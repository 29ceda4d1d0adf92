#include "runtime/device/operation/numbered_queues.hpp"

namespace ferry {
namespace {

std::vector<Ticket> tails_of(const Timeline& timeline, std::optional<int> number) {
  return number ? std::vector{timeline.tail(*number)} : timeline.tails(Timeline::Among::numbered);
}

}  // namespace

/// Only a call that names such a stream touches it, since the user may destroy it at any time.
void NumberedQueues::catch_up_with_users_streams(std::optional<int> number) {
  std::map<int, void*> streams;
  {
    const std::lock_guard lock(mutex_);
    streams = users_streams_;
  }
  for (const auto& [own, stream] : streams) {
    if (number.value_or(own) == own) operations_.follow(QueueChoice::numbered(own), stream);
  }
}

void NumberedQueues::wait(std::optional<int> number) {
  const Backend::Batch batch(backend_);
  catch_up_with_users_streams(number);
  const Reporter::Call call(reporter_);
  backend_.events().emit_detail(event::Waited{{}, number});
  Lock lock(mutex_);
  timeline_.account_for_foreign_work();
  for (const Ticket tail : tails_of(timeline_, number)) timeline_.wait(lock, tail);
  memory_.give_back_surplus(lock);
}

bool NumberedQueues::is_idle(std::optional<int> number) {
  const Backend::Batch batch(backend_);
  catch_up_with_users_streams(number);
  Lock lock(mutex_);
  timeline_.account_for_foreign_work();
  const bool idle = number ? timeline_.poll(lock, timeline_.tail(*number))
                           : timeline_.poll(lock, Timeline::Among::numbered);
  lock.unlock();
  if (idle) backend_.events().emit_detail(event::Waited{{}, number});
  return idle;
}

void NumberedQueues::order(QueueChoice queue, std::optional<int> awaited) {
  backend_.events().emit_detail(event::Waited{queue.own_number(), awaited});
  catch_up_with_users_streams(awaited);
  if (awaited && !has_queue(*awaited)) return;
  operations_.await(queue, [&] { return tails_of(timeline_, awaited); });
}

Ticket NumberedQueues::mark(int number) {
  catch_up_with_users_streams(number);
  return operations_.mark(QueueChoice::numbered(number));
}

void NumberedQueues::wait_for(Ticket ticket) {
  const Backend::Batch batch(backend_);
  Lock lock(mutex_);
  milestones_.wait(lock, ticket);
}

bool NumberedQueues::has_queue(int number) {
  const std::lock_guard lock(mutex_);
  return timeline_.tail(number).sequence != 0;
}

void NumberedQueues::dedicate(int number) {
  Ticket earlier;
  {
    const std::lock_guard lock(mutex_);
    earlier = timeline_.tail(number);
    timeline_.dedicate(number);
  }
  operations_.await(QueueChoice::numbered(number), [&] { return std::vector{earlier}; });
}

void* NumberedQueues::native_queue(int number) {
  if (!backend_.abilities().has_native_queues) return nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = users_streams_.find(number); found != users_streams_.end()) {
      return found->second;
    }
  }
  dedicate(number);
  Submission taken(mutex_, timeline_, QueueChoice::numbered(number));
  timeline_.share(taken.queue);
  return without(taken.lock, [&] { return taken.queue.stream.native(); });
}

bool NumberedQueues::set_native_queue(int number, void* stream) {
  if (!backend_.abilities().follows_native_queues) return false;
  dedicate(number);
  operations_.follow(QueueChoice::numbered(number), stream);
  const std::lock_guard lock(mutex_);
  users_streams_.insert_or_assign(number, stream);
  return true;
}

void NumberedQueues::wait_at_end(Timeline::Among among) {
  const Backend::Batch batch(backend_);
  Lock lock(mutex_);
  timeline_.account_for_foreign_work();
  timeline_.wait(lock, among);
  lock.unlock();
  reporter_.collect();
}

}  // namespace ferry
