// Words for the planner's refusals.
#pragma once

#include <string>

#include "mapping/plan.hpp"
#include "mapping/replay/data_environment.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/text.hpp"
#include "runtime/device/memory/device_memory.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry {

template <class Address>
std::string describe(Range<Address> range) {
  return range_text(static_cast<std::uint64_t>(range.begin), range.size);
}

/// "'a' [0x1000, 0x1040) (64 bytes), mapped at app.c:12 in main". Call it without the device's
/// mutex.
std::string describe(const Mapping& mapping, const VariableNames& names = {});

/// Its functions read the table under the mutex, and then release that to find names and lines.
class Refusals {
 public:
  Refusals(const Backend& backend, DataEnvironment& environment, DeviceMemory& memory)
      : backend_(backend), environment_(environment), memory_(memory) {}

  Error explain(const Refusal& refusal, const Construct& construct, const Plan& plan,
                Lock& lock) const;
  /// For `what` that cannot be resident at once.
  Error explain_excess(const std::string& what, std::span<const Reached> reach, Lock& lock) const;

 private:
  Error explain_shortfall(const Construct& construct, const Plan& plan, Lock& lock) const;

  const Backend& backend_;
  DataEnvironment& environment_;
  DeviceMemory& memory_;
};

}  // namespace ferry
