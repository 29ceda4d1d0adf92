// Runs kernels one after the other, whichever queues they are on. Only the kernels wait: copies
// overlap them as before. Its own mutex guards it.
#pragma once

#include <mutex>

#include "runtime/device/queues/submission.hpp"

namespace ferry {

class KernelTurns {
 public:
  explicit KernelTurns(const Backend& backend) : fence_(backend) {}

  /// Calls `launch`, which adds the submission's kernel to its queue, and waits for no other
  /// thread.
  template <class Launch>
  void take(Submission& submission, Launch launch) {
    std::unique_lock turn(mutex_, std::try_to_lock);
    if (!turn) without(submission.lock, [&] { turn.lock(); });
    follow_last(submission);
    launch();
    become_last(submission);
  }

 private:
  void follow_last(Submission& submission);
  void become_last(Submission& submission);

  OrderedMutex<LockRank::kernel_turns> mutex_;
  Ticket last_;
  const Stream* last_stream_ = nullptr;
  /// Right behind the last kernel, so that the next one need not wait for its downloads too. That
  /// costs a call at each launch, so it starts only once a kernel has had to wait.
  Fence fence_;
  bool last_is_fenced_ = false;
};

}  // namespace ferry
