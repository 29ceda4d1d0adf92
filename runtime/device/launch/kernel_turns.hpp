// Runs kernels one after the other, whichever queues they are on. Only the kernels wait: copies
// overlap them as before. Its mutex comes before the device's.
#pragma once

#include <mutex>

#include "runtime/device/queues/timeline.hpp"

namespace ferry {

class KernelTurns {
 public:
  KernelTurns(const Backend& backend, const Timeline& timeline)
      : backend_(backend), timeline_(timeline) {}
  KernelTurns(const KernelTurns&) = delete;
  KernelTurns& operator=(const KernelTurns&) = delete;
  ~KernelTurns();

  /// Calls `launch`, which adds the kernel with that ticket to the queue, and waits for no other
  /// thread.
  template <class Launch>
  void take(Lock& lock, const Queue& queue, Ticket kernel, Launch launch) {
    const std::unique_lock turn = wait_for_turn(lock);
    follow_last(lock, queue);
    launch();
    become_last(lock, queue, kernel);
  }

 private:
  std::unique_lock<std::mutex> wait_for_turn(Lock& lock);
  void follow_last(Lock& lock, const Queue& queue);
  void become_last(Lock& lock, const Queue& queue, Ticket kernel);

  const Backend& backend_;
  const Timeline& timeline_;
  std::mutex mutex_;
  Ticket last_;
  FerryQueue* last_queue_ = nullptr;
  /// Right behind the last kernel, so that the next one need not wait for its downloads too. That
  /// costs a call at each launch, so it starts only once a kernel has had to wait.
  FerryFence* fence_ = nullptr;
  bool last_is_fenced_ = false;
};

}  // namespace ferry
