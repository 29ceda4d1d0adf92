#include "runtime/device/launch/kernel_turns.hpp"

namespace ferry {

void KernelTurns::follow_last(Submission& submission) {
  if (last_.queue == submission.queue.id || submission.timeline.is_done(last_)) return;
  const Unlocked unlocked(submission.lock);
  if (!last_is_fenced_) fence_.record(*last_stream_, "order two kernels");
  last_is_fenced_ = false;
  fence_.hold_back(submission.queue.stream, "order two kernels");
}

void KernelTurns::become_last(Submission& submission) {
  last_ = submission.now;
  last_stream_ = &submission.queue.stream;
  last_is_fenced_ = false;
  if (!fence_.was_used() || submission.queue.blocking) return;
  without(submission.lock, [this] { fence_.record(*last_stream_, "order two kernels"); });
  last_is_fenced_ = true;
}

}  // namespace ferry
