// The present table outside constructs: look-ups, and the globals of loaded programs. Each function
// takes the device's mutex.
#pragma once

#include <optional>
#include <vector>

#include "mapping/plan.hpp"
#include "mapping/replay/data_environment.hpp"
#include "runtime/device/backend/event_source.hpp"
#include "runtime/device/lock.hpp"

namespace ferry {

class PresentData {
 public:
  PresentData(const EventSource& events, DeviceMutex& mutex, DataEnvironment& environment)
      : events_(events), mutex_(mutex), environment_(environment) {}

  /// Nothing unless all of the range is present.
  std::optional<DeviceAddress> find(HostRange range);
  std::optional<HostAddress> find(DeviceAddress address);
  /// A copy, for messages.
  std::optional<Mapping> holder_of(HostAddress address);
  /// The mappings that overlap the range.
  std::vector<Transfer> mappings_in(HostRange range);

  /// False if it is present already. `contents` says where the host can read its value.
  bool declare(const Transfer& global, const void* contents);
  void undeclare(HostAddress begin);
  void add_linked_global(const LinkedGlobal& global);
  void erase_linked_global(HostAddress begin);

 private:
  const EventSource& events_;
  DeviceMutex& mutex_;
  DataEnvironment& environment_;
};

}  // namespace ferry
