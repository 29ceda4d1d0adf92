#include "runtime/device/launch/kernel_turns.hpp"

namespace ferry {

KernelTurns::~KernelTurns() {
  if (fence_ != nullptr) backend_.table().destroy_fence(backend_.handle(), fence_);
}

std::unique_lock<std::mutex> KernelTurns::wait_for_turn(Lock& lock) {
  const Unlocked unlocked(lock);
  return std::unique_lock(mutex_);
}

void KernelTurns::follow_last(Lock& lock, const Queue& queue) {
  if (last_.queue == queue.id || timeline_.is_done(last_)) return;
  const Unlocked unlocked(lock);
  const FerryPlugin& table = backend_.table();
  if (fence_ == nullptr)
    backend_.check(table.create_fence(backend_.handle(), &fence_), "create a fence");
  if (!last_is_fenced_)
    backend_.check(table.record_fence(fence_, last_queue_), "order two kernels");
  // Awaiting a fence uses it up.
  last_is_fenced_ = false;
  backend_.check(table.await_fence(queue.handle, fence_), "order two kernels");
}

void KernelTurns::become_last(Lock& lock, const Queue& queue, Ticket kernel) {
  last_ = kernel;
  last_queue_ = queue.handle;
  last_is_fenced_ = false;
  if (fence_ == nullptr || queue.blocking) return;
  const Unlocked unlocked(lock);
  backend_.check(backend_.table().record_fence(fence_, queue.handle), "order two kernels");
  last_is_fenced_ = true;
}

}  // namespace ferry
