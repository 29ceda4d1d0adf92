// The device that the program prefers for a host range, mapped or not. Any thread may use it.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "mapping/address.hpp"

namespace ferry {

class Preferences {
 public:
  /// It replaces those that it overlaps. A negative number only removes them.
  void set(HostRange range, int device) {
    range.size = std::max<std::size_t>(range.size, 1);
    const std::lock_guard lock(mutex_);
    auto next = by_end_.upper_bound(range.begin);
    while (next != by_end_.end() && next->second.range.overlaps(range)) next = by_end_.erase(next);
    if (device >= 0) by_end_.emplace(range.end(), Preference{range, device});
  }

  std::optional<int> of(HostRange range) {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(range.begin);
    if (found == by_end_.end() || !found->second.range.overlaps(range)) return {};
    return found->second.device;
  }

 private:
  struct Preference {
    HostRange range;
    int device;
  };

  std::mutex mutex_;
  std::map<HostAddress, Preference> by_end_;
};

}  // namespace ferry
