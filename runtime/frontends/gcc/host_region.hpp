// Runs a region's host function on a device that runs host code.
#pragma once

#include <string_view>

#include "runtime/device/device.hpp"

namespace ferry::gcc {

/// The function names `declare` variables by their host symbols. Where no table lists them, any
/// mapped static data that it may name gets its device value while it runs, and the call blocks.
void run_host_region(Device& device, Construct& construct, const FerryHostCall& call,
                     std::string_view name, QueueChoice queue);

}  // namespace ferry::gcc
