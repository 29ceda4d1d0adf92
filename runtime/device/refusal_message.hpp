// Words for the planner's refusals.
#pragma once

#include <string>

#include "mapping/plan.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/device_state.hpp"

namespace ferry {

template <class Address>
std::string describe(Range<Address> range) {
  return range_text(static_cast<std::uint64_t>(range.begin), range.size);
}

/// Call it under the device's mutex.
std::string describe(const Refusal& refusal, const Construct& construct, const Plan& plan,
                     DeviceState& state);

}  // namespace ferry
