// A device's state in words, for dumps and errors. These functions wait for no work, and not long
// for the device's mutex: under a debugger, the thread that has it may be stopped.
#pragma once

#include <string>
#include <vector>

#include "runtime/device/memory/user_memory.hpp"
#include "runtime/device/transfer/stager.hpp"

namespace ferry {

class Listings {
 public:
  using Lines = std::vector<std::string>;

  Listings(const Backend& backend, DeviceMutex& mutex, DataEnvironment& environment,
           Timeline& timeline, DeviceMemory& memory, const UserMemory& user_memory,
           const Stager& stager, const Totals& totals)
      : backend_(backend),
        mutex_(mutex),
        environment_(environment),
        timeline_(timeline),
        memory_(memory),
        user_memory_(user_memory),
        stager_(stager),
        totals_(totals) {}

  Lines mappings();
  Lines pending_work();
  Lines statistics();
  /// Mappings and memory that the program has not given up.
  Lines leftovers();
  /// See `describe_suspects`.
  Lines suspects(const std::vector<HostAddress>& running = {});

 private:
  const Backend& backend_;
  DeviceMutex& mutex_;
  DataEnvironment& environment_;
  Timeline& timeline_;
  DeviceMemory& memory_;
  const UserMemory& user_memory_;
  const Stager& stager_;
  const Totals& totals_;
};

}  // namespace ferry
