// What an error says of pinned data. Make it under the device's mutex, and use it without.
#pragma once

#include <string>
#include <vector>

#include "runtime/device/memory/pin_causes.hpp"
#include "runtime/source/variable_names.hpp"

namespace ferry {

class PinListing {
 public:
  PinListing(PresentTable& table, const PinCauses& causes);

  // Both add nothing unless something is pinned.
  void add_to(std::vector<std::string>& details, const VariableNames& names) const;
  void add_remedy_to(std::vector<std::string>& details) const;

 private:
  struct Pin {
    Mapping mapping;
    PinCause cause;
  };

  std::vector<Pin> largest_;
  /// Of all that a `use_device` clause has pinned, which is the cause that programs do not expect.
  std::uint64_t clause_pins_ = 0;
  std::uint64_t clause_bytes_ = 0;
};

}  // namespace ferry
