// An empty section has no mapping, yet a program may require it to be present. The present table
// owns these counts.
#pragma once

#include <cstddef>
#include <map>

#include "mapping/address.hpp"

namespace ferry {

class EmptySections {
 public:
  void note(HostAddress address) { ++counts_[address]; }
  void forget(HostAddress address) {
    const auto found = counts_.find(address);
    if (found != counts_.end() && --found->second == 0) counts_.erase(found);
  }
  [[nodiscard]] bool has(HostAddress address) const { return counts_.contains(address); }

 private:
  std::map<HostAddress, std::size_t> counts_;
};

}  // namespace ferry
