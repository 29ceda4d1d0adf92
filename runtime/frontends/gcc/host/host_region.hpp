// Runs a region's host function on a device that runs host code.
#pragma once

#include <string_view>

#include "runtime/device/device.hpp"
#include "runtime/frontends/gcc/origin.hpp"

namespace ferry::gcc {

/// What a region's machine code tells.
struct RegionFacts {
  /// Another one means that the code at the address may have changed.
  std::shared_ptr<const Origin> origin;
  /// Static storage that it may name, if no table lists the `declare` variables.
  std::vector<HostRange> named;
  bool starts_threads = true;
};

std::shared_ptr<const RegionFacts> examine_region(void (*function)(void*));

/// The function names `declare` variables by their host symbols. Where no table lists them, any
/// mapped static data that it may name gets its device value while it runs, and the call blocks.
void run_host_region(Device& device, Construct& construct, const RegionFacts& facts,
                     const FerryHostCall& call, std::string_view name, QueueChoice queue);

}  // namespace ferry::gcc
