#include "plugins/common/command_queue.hpp"

#include <chrono>
#include <thread>
#include <utility>

namespace ferry::plugin {
namespace {

thread_local bool is_queue_thread = false;

}  // namespace

std::uint64_t Progress::tail() {
  const std::lock_guard lock(mutex_);
  return added_;
}

bool Progress::has_reached(std::uint64_t position) {
  const std::lock_guard lock(mutex_);
  return finished_ >= position;
}

void Progress::wait_for(std::uint64_t position) {
  std::unique_lock lock(mutex_);
  advanced_.wait(lock, [&] { return finished_ >= position; });
}

CommandQueue::CommandQueue(std::uint64_t delay_seed) {
  if (delay_seed != 0) delays_.emplace(delay_seed);
}

CommandQueue::~CommandQueue() {
  if (!thread_) return;
  {
    const std::lock_guard lock(progress_->mutex_);
    closing_ = true;
  }
  work_arrived_.notify_one();
  thread_->join();
}

void CommandQueue::add(std::function<void()> command) {
  if (!thread_) thread_.emplace("queue", Runs::programs_code, [this] { serve(); });
  {
    const std::lock_guard lock(progress_->mutex_);
    commands_.push_back(std::move(command));
    ++progress_->added_;
  }
  work_arrived_.notify_one();
}

void CommandQueue::wait() {
  // Only a kernel that ends the program waits from here, and it would be waiting for itself.
  if (!is_queue_thread) progress_->wait_for(progress_->tail());
}

void CommandQueue::serve() {
  is_queue_thread = true;
  std::unique_lock lock(progress_->mutex_);
  while (true) {
    work_arrived_.wait(lock, [this] { return closing_ || !commands_.empty(); });
    if (commands_.empty()) return;
    const std::function<void()> command = std::move(commands_.front());
    commands_.pop_front();
    lock.unlock();
    if (delays_ && (*delays_)() % 4 == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds((*delays_)() % 500));
    }
    command();
    lock.lock();
    ++progress_->finished_;
    progress_->advanced_.notify_all();
  }
}

}  // namespace ferry::plugin
