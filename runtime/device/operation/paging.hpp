// What eviction adds to a submission. A kernel has all that it can reach fetched. A copy fetches
// nothing: it goes to wherever the data is, so a data region may be larger than the device.
#pragma once

#include <memory>
#include <span>

#include "runtime/device/report/refusal_message.hpp"
#include "runtime/device/report/reporter.hpp"
#include "runtime/device/transfer/stager.hpp"

namespace ferry {

/// As it is, it serves a device that never evicts, and adds nothing.
class Paging {
 public:
  static std::unique_ptr<Paging> make(const Policy& policy, DeviceMemory& memory,
                                      Milestones& milestones, const Stager& stager,
                                      const Reporter& reporter, const Refusals& refusals);

  Paging() = default;
  Paging(const Paging&) = delete;
  Paging& operator=(const Paging&) = delete;
  virtual ~Paging() = default;

  /// Whether any data may be evicted now.
  [[nodiscard]] virtual bool is_active() const { return false; }

  /// Has the planner list the slabs that the kernel can reach.
  virtual void ask_for_reach(Plan& /*plan*/, const Construct& /*construct*/) {}
  virtual bool admits(std::span<const Reached> /*reach*/) { return true; }
  /// Makes both sides of a copy within the device resident, as the plan's reach.
  virtual void admit_copy(Submission& /*submission*/, DeviceAddress /*to*/,
                          DeviceAddress /*from*/) {}
  /// Keeps the plan's reach on the device until that work is done.
  virtual void use(Submission& /*submission*/, Ticket /*work*/) {}

  /// Takes the copies that concern evicted data out of the plan, and does them.
  virtual void route_transfers(Submission& /*submission*/) {}
  /// For the mappings that the plan has ended.
  virtual void end_standings(const Plan& /*plan*/) {}
  virtual void after_launch(Submission& /*submission*/) {}
  virtual void after_kernels_exit(Submission& /*submission*/) {}
};

}  // namespace ferry
