// A deep copy is thousands of synchronous calls, each with a small upload and a pointer to set.
// While nobody knows where that memory is, nobody can tell whether they have happened. So they are
// held back, and go up in a few large copies before the first work that could see them. Guarded by
// the device's mutex.
#pragma once

#include <memory>

#include "runtime/device/transfer/stager.hpp"
#include "runtime/memory/write_buffer.hpp"

namespace ferry {

class HeldWrites {
 public:
  HeldWrites(const Policy& policy, const Zone& zone, Stager& stager)
      : policy_(policy), zone_(zone), stager_(stager) {}

  /// Adds the plan's writes to those that are held, or has the submission take those over, or
  /// leaves them alone. True if it has taken them over, and so must `send` them.
  bool settle(Submission& submission, Reach reach);
  void send(Submission& submission);
  /// After a failure: holds again what the submission took over and has not sent.
  void take_back(Submission& submission);
  /// Forgets the writes to the blocks that the plan releases.
  void discard_released(const Plan& plan);
  /// Whether every write has reached the device.
  [[nodiscard]] bool are_complete(const Timeline& timeline) const {
    return held_->empty() && timeline.is_done(sent_);
  }

 private:
  struct TakenOver {
    std::unique_ptr<WriteBuffer> writes = std::make_unique<WriteBuffer>();
  };

  [[nodiscard]] bool may_hold(const Submission& submission) const;
  void hold(Submission& submission);

  const Policy& policy_;
  const Zone& zone_;
  Stager& stager_;
  std::unique_ptr<WriteBuffer> held_ = std::make_unique<WriteBuffer>();
  PerQueue<TakenOver> taken_over_;
  /// The work that last sent them. All later work follows it.
  Ticket sent_;
};

}  // namespace ferry
