// Words for the planner's refusals.
#pragma once

#include <string>

#include "mapping/plan.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry {

template <class Address>
std::string describe(Range<Address> range) {
  return range_text(static_cast<std::uint64_t>(range.begin), range.size);
}

/// "'a' [0x1000, 0x1040) (64 bytes), mapped at app.c:12 in main". Call it without the device's
/// mutex.
std::string describe(const Mapping& mapping, const VariableNames& names = {});

/// For `what` that cannot be resident at once. It releases the lock for a while.
Error explain_excess(const std::string& what, std::span<const Reached> reach, DeviceState& state,
                     Lock& lock);

/// Likewise.
Error explain(const Refusal& refusal, const Construct& construct, const Plan& plan,
              DeviceState& state, Lock& lock);

}  // namespace ferry
