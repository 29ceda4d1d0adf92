// The one path through a device. Each function is a whole call: take a queue, plan under the mutex,
// submit without it, and wait if the call blocks. A failure throws an Error, undoes an entry, and
// leaves no work that uses the caller's memory.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/device/launch/launcher.hpp"
#include "runtime/device/operation/planning.hpp"
#include "runtime/device/operation/submitter.hpp"

namespace ferry {

class Operations {
 public:
  Operations(const Backend& backend, const Policy& policy, DeviceMutex& mutex,
             DataEnvironment& environment, Timeline& timeline, Milestones& milestones,
             DeviceMemory& memory, Stager& stager, Reporter& reporter);

  void enter(Construct& construct, QueueChoice queue);
  void exit(const Construct& construct, QueueChoice queue);
  void update(const Construct& construct, QueueChoice queue);
  void run(Construct& construct, const Launch& launch, QueueChoice queue);

  void upload(Transfer transfer, QueueChoice queue);
  void download(Transfer transfer, QueueChoice queue);
  /// From this device's memory, or else a peer's.
  void copy(DeviceAddress to, DeviceRange from, QueueChoice queue, const Backend* peer = nullptr);
  /// Returns once a download on this blocking queue could start, so that a peer can read instead.
  void settle(QueueChoice queue);
  /// The program is about to learn a device address: completes the writes that were held back.
  void expose();

  /// Holds the queue's later work back. `tickets` is called under the mutex.
  void await(QueueChoice queue, const std::function<std::vector<Ticket>()>& tickets);
  /// Returns a ticket for all that the queue has, which can be waited for by itself.
  Ticket mark(QueueChoice queue);
  /// Sends the queue's work to a stream of the program's, and counts what that holds as its own.
  void follow(QueueChoice queue, void* stream);

 private:
  template <class Step>
  void perform(QueueChoice queue, Step step);
  template <class Step>
  void perform_in_call(QueueChoice queue, const Step& step);
  void submit_await(Submission& submission, const std::vector<Ticket>& tickets);
  void retire(Submission& submission);
  void abandon(Submission& submission) noexcept;

  const Backend& backend_;
  const Policy& policy_;
  DeviceMutex& mutex_;
  Timeline& timeline_;
  Milestones& milestones_;
  DeviceMemory& memory_;
  Reporter& reporter_;
  Refusals refusals_;
  std::unique_ptr<Paging> paging_;
  Planning planning_;
  Submitter submitter_;
  Launcher launcher_;
};

}  // namespace ferry
