// One call's way through a device: take a queue, plan under the mutex, submit without it, and wait
// if the call blocks.
#pragma once

#include <cstddef>
#include <string_view>

#include "mapping/construct.hpp"
#include "runtime/device/device_state.hpp"

namespace ferry {

class Operation {
 public:
  Operation(DeviceState& state, QueueChoice choice);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation() { state_.timeline.give_back(queue_); }

  // Call one of these, then `finish`. Each throws an Error if the planner refuses.
  void enter(Construct& construct);
  void exit(const Construct& construct);
  void update(const Construct& construct);
  void run(Construct& construct, FerryLaunch launch, std::string_view kernel_name);
  void upload(Transfer transfer);
  void download(Transfer transfer);
  void copy(DeviceAddress to, DeviceRange from);
  /// Holds the queue's later work back.
  void await(const std::vector<Ticket>& tickets);
  /// Sends the queue's work to a stream of the user's, and counts what that holds as its own.
  void follow(void* stream);

  void finish();

  Timeline& timeline() { return state_.timeline; }
  /// For the user's own code to add work to.
  FerryQueue* share_queue();

 private:
  void plan_entry(Construct& construct, Scope scope);
  void accept(const Planner::Outcome& outcome, const Construct& construct);
  void issue(const char* action);
  void announce(const Event& event);
  void report(Event::Kind kind, const std::vector<Transfer>& changes);
  void report_before_copies();
  void report_after_copies();
  void launch_kernel(const Construct& construct, FerryLaunch launch);
  void submit();
  void find_late_uploads();
  void order_after_earlier_work();

  // operation_transfers.cpp
  void send_transfers();
  void send_pack();
  void send_upload(const Transfer& upload);
  void send_captured(DeviceAddress to, HostRange from);
  void upload_unlocked(DeviceAddress to, const void* from, std::size_t bytes) const;
  std::byte* stage(std::size_t bytes);
  template <class Send>
  void report_upload(const Transfer& upload, Send send);
  void download_unlocked(const Transfer& download);

  DeviceState& state_;
  const Backend& backend_;
  QueueChoice choice_;
  Backend::Batch batch_;
  Lock lock_;
  Queue& queue_;
  Plan& plan_;
  Ticket now_;
  Work work_;
  /// The queue has work that nobody has waited for yet.
  bool queue_has_work_;
};

template <class Step>
void perform(DeviceState& state, QueueChoice queue, Step step) {
  Operation operation(state, queue);
  step(operation);
  operation.finish();
}

}  // namespace ferry
