// One OpenACC directive or routine in progress. It starts the device if need be, and tells the
// profiling tools what the call does. Without tools it costs a few loads.
#pragma once

#include <acc_prof.h>

#include <array>
#include <optional>
#include <string>

#include "runtime/frontends/openacc/context.hpp"

namespace ferry::acc {

class Call final : public Observer {
 public:
  explicit Call(acc_construct_t construct, int async = acc_async_sync);
  ~Call() override;

  void set_async(int async) { async_ = async; }
  [[nodiscard]] QueueChoice queue() const { return queue_for(async_); }

  /// The current device; null for the plain host, where data clauses do nothing.
  Device* device();
  /// One of the runtime's devices. Throws if there is no such device.
  Device& device(int number);
  /// For a construct that runs on the plain host whatever is current. Returns null.
  Device* stay_on_host();
  /// For acc_init and its like, which name a type.
  void start(acc_device_t type, Target target, int number);
  void shut_down(Target target, int number);

  /// Makes this call's queue wait for the queue `awaited`, or for all queues. If the call is
  /// synchronous, the host waits. No number means the current device.
  void wait(std::optional<int> awaited, std::optional<int> number = {});

  /// Runs `body` between the event `start` and the one that ends it.
  template <class Body>
  void between(acc_event_t start, Body body) {
    if (reports_) send(start, false, {});
    body();
    if (reports_) send(start, true, {});
  }
  void report(acc_event_t event, const Transfer& data = {}) {
    if (reports_) send(event, false, {data, {}});
  }

 private:
  /// What a tool learns of data or of a launch.
  struct Details {
    Transfer data;
    event::Launch launch;
  };

  void observe(std::string_view device, const Event& event) override;
  Device* open(acc_device_t type, Target target, int number);
  /// With `is_end`, `event` is the start that is being ended.
  void send(acc_event_t event, bool is_end, const Details& details);
  [[nodiscard]] acc_prof_info describe(acc_event_t event) const;
  [[nodiscard]] acc_api_info describe_api(const acc_prof_info& about) const;

  acc_construct_t construct_;
  int async_;
  bool reports_;
  Observer* outer_ = nullptr;
  acc_device_t type_ = acc_device_none;
  int number_ = 0;
  Device* device_ = nullptr;
  /// The device is being started for a call that did not ask for that.
  bool implicit_start_ = true;
  /// By start event; each is written before it is read.
  std::array<void*, acc_ev_last> tool_info_;
};

/// Whether this thread is telling tools of a device's start, during which none is current.
bool is_starting_device();
bool thread_has_used_device();
bool is_started(Target target, int number);

}  // namespace ferry::acc
