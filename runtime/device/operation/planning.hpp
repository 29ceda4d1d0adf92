// The first phase: has the planner fill a submission's plan, finds memory for it, and turns a
// refusal into an Error. The device's mutex guards it, and is released only to make room or to
// explain.
#pragma once

#include "mapping/replay/data_environment.hpp"
#include "runtime/device/operation/paging.hpp"

namespace ferry {

class Planning {
 public:
  Planning(DataEnvironment& environment, DeviceMemory& memory, Paging& paging,
           const Refusals& refusals)
      : environment_(environment), memory_(memory), paging_(paging), refusals_(refusals) {}

  // Each of these three plans for the queue's next ticket.
  void enter(Submission& submission, Construct& construct, Scope scope);
  void exit(Submission& submission, const Construct& construct);
  void update(Submission& submission, const Construct& construct);
  /// For the ticket of the kernel that has just been launched.
  void exit_kernel(Submission& submission, const Construct& construct);

  /// After a failure: plans an exit that copies nothing. False if there is nothing to carry out.
  bool undo_entry(Submission& submission);
  /// The program may know the device address of whatever has been mapped so far.
  void expose(const Timeline& timeline) { environment_.expose(timeline.last_sequence()); }

 private:
  void accept(Submission& submission, const Planner::Outcome& outcome,
              const Construct& construct) const;

  DataEnvironment& environment_;
  DeviceMemory& memory_;
  Paging& paging_;
  const Refusals& refusals_;
};

}  // namespace ferry
