// The `link` globals of a device's programs. Device code can name one, but it has storage only
// while it is mapped. The present table owns them.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>

#include "mapping/address.hpp"

namespace ferry {

struct LinkedGlobal {
  enum class Reached : std::uint8_t {
    through_pointer,  ///< `address` holds a pointer, to be set to wherever the data is mapped.
    in_place,         ///< The data must be mapped at `address`.
  };
  HostRange host;
  DeviceAddress address;
  Reached reached;
};

class LinkedGlobals {
 public:
  void add(const LinkedGlobal& global) { by_begin_.insert_or_assign(global.host.begin, global); }
  void erase(HostAddress begin) { by_begin_.erase(begin); }

  /// The one that holds all of the range, or null.
  [[nodiscard]] const LinkedGlobal* find(HostRange range) const {
    const auto after = by_begin_.upper_bound(range.begin);
    if (after == by_begin_.begin()) return nullptr;
    const LinkedGlobal& global = std::prev(after)->second;
    return global.host.contains(range) ? &global : nullptr;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [begin, global] : by_begin_) visit(global);
  }

 private:
  std::map<HostAddress, LinkedGlobal> by_begin_;
};

}  // namespace ferry
