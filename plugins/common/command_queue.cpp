#include "plugins/common/command_queue.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

namespace ferry::plugin {
namespace {

thread_local bool is_queue_thread = false;

/// Kernels get the stack that the main thread has. glibc would give only 2 MiB under
/// `ulimit -s unlimited`, which is just what programs with large automatic arrays run with.
std::size_t stack_bytes() {
  constexpr rlim_t least = rlim_t{8} << 20U;
  constexpr rlim_t most = rlim_t{1} << 30U;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return std::clamp(limit.rlim_cur, least, most);
}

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
  pthread_join(*thread_, nullptr);
}

void CommandQueue::start_thread() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes());
  const auto serve = [](void* self) -> void* {
    static_cast<CommandQueue*>(self)->serve();
    return nullptr;
  };
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, serve, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::system_category(), "no thread for a queue");
  thread_ = thread;
}

void CommandQueue::add(std::function<void()> command) {
  if (!thread_) start_thread();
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
  pthread_setname_np(pthread_self(), "ferry-queue");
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
