// Waiting for numbered queues, ordering them, and sharing them with the user's own code.

#include "runtime/device/device.hpp"
#include "runtime/device/operation/operation.hpp"

namespace ferry {
namespace {

std::vector<Ticket> tails_of(const Timeline& timeline, std::optional<int> number) {
  return number ? std::vector{timeline.tail(*number)} : timeline.tails(Timeline::Among::numbered);
}

}  // namespace

/// Only a call that names such a stream touches it, since the user may destroy it at any time.
void Device::catch_up_with_users_streams(std::optional<int> number) {
  std::map<int, void*> streams;
  {
    const std::lock_guard lock(state_.mutex);
    streams = users_streams_;
  }
  for (const auto& entry : streams) {
    if (number.value_or(entry.first) != entry.first) continue;
    perform(state_, QueueChoice::numbered(entry.first),
            [&](Operation& operation) { operation.follow(entry.second); });
  }
}

void Device::wait(std::optional<int> number) {
  const Backend::Batch batch(backend_);
  catch_up_with_users_streams(number);
  const Stopwatch::Call call(state_.stopwatch);
  backend_.emit_detail([&] { return Event{.kind = Event::Kind::waited, .awaited = number}; });
  Lock lock(state_.mutex);
  state_.timeline.account_for_foreign_work();
  for (const Ticket tail : tails_of(state_.timeline, number)) state_.timeline.wait(lock, tail);
  state_.give_back_surplus(lock);
}

bool Device::is_idle(std::optional<int> number) {
  const Backend::Batch batch(backend_);
  catch_up_with_users_streams(number);
  Lock lock(state_.mutex);
  state_.timeline.account_for_foreign_work();
  const bool idle = number ? state_.timeline.poll(lock, state_.timeline.tail(*number))
                           : state_.timeline.poll(lock, Timeline::Among::numbered);
  lock.unlock();
  if (idle)
    backend_.emit_detail([&] { return Event{.kind = Event::Kind::waited, .awaited = number}; });
  return idle;
}

void Device::order(QueueChoice queue, std::optional<int> awaited) {
  backend_.emit_detail([&] {
    return Event{.kind = Event::Kind::waited, .number = queue.own_number(), .awaited = awaited};
  });
  catch_up_with_users_streams(awaited);
  if (awaited && !has_queue(*awaited)) return;
  perform(state_, queue,
          [&](Operation& operation) { operation.await(tails_of(operation.timeline(), awaited)); });
}

Ticket Device::mark(int number) {
  catch_up_with_users_streams(number);
  Ticket ticket;
  perform(state_, QueueChoice::numbered(number),
          [&](Operation& operation) { ticket = operation.mark(); });
  return ticket;
}

void Device::wait_for(Ticket ticket) {
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  state_.milestones.wait(lock, ticket);
}

bool Device::has_queue(int number) {
  const std::lock_guard lock(state_.mutex);
  return state_.timeline.tail(number).sequence != 0;
}

void Device::dedicate(int number) {
  Ticket earlier;
  {
    const std::lock_guard lock(state_.mutex);
    earlier = state_.timeline.tail(number);
    state_.timeline.dedicate(number);
  }
  perform(state_, QueueChoice::numbered(number),
          [&](Operation& operation) { operation.await({earlier}); });
}

void* Device::native_queue(int number) {
  const auto native_queue = backend_.table().native_queue;
  if (native_queue == nullptr) return nullptr;
  {
    const std::lock_guard lock(state_.mutex);
    if (const auto found = users_streams_.find(number); found != users_streams_.end()) {
      return found->second;
    }
  }
  dedicate(number);
  FerryQueue* handle = Operation(state_, QueueChoice::numbered(number)).share_queue();
  return native_queue(handle);
}

bool Device::set_native_queue(int number, void* stream) {
  if (backend_.table().follow_native_queue == nullptr) return false;
  dedicate(number);
  perform(state_, QueueChoice::numbered(number),
          [&](Operation& operation) { operation.follow(stream); });
  const std::lock_guard lock(state_.mutex);
  users_streams_.insert_or_assign(number, stream);
  return true;
}

void Device::finish() {
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  state_.timeline.account_for_foreign_work();
  // Not the blocking queues: a kernel that calls exit() is running on one.
  state_.timeline.wait(lock, Timeline::Among::numbered);
  lock.unlock();
  state_.stopwatch.collect();
}

void Device::drain() {
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  state_.timeline.account_for_foreign_work();
  state_.timeline.wait(lock, Timeline::Among::all);
  lock.unlock();
  state_.stopwatch.collect();
}

}  // namespace ferry
