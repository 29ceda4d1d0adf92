// OpenMP's extended address ranges: the addresses between a mapped section and its base, such as
// p and p + 1 for p[2:4]. Unlike mappings they may overlap. The present table owns them.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <set>
#include <tuple>
#include <utility>

#include "mapping/mapping.hpp"

namespace ferry {

/// The look-ups are for an address that no mapping holds. Where several match, OpenMP leaves the
/// choice open, except that the lowest member of a struct wins.
class ExtendedRanges {
 public:
  /// From now on the mapping matches the addresses between `base` and itself. It does nothing for a
  /// base that the mapping holds.
  void add(Mapping& mapping, HostAddress base);
  /// `begin` is where the mapping began when its bases were added.
  void erase(Mapping& mapping, HostAddress begin);

  [[nodiscard]] bool has(Mapping& mapping, HostAddress base) const {
    return mapping.is_extended && by_mapping_.contains({&mapping, base});
  }
  [[nodiscard]] Mapping* with_base(HostAddress address) const;
  [[nodiscard]] Mapping* holding(HostAddress address) const;

 private:
  /// The lowest mapping with that base that begins at or after `lowest`.
  [[nodiscard]] Mapping* first_of(HostAddress base, HostAddress lowest) const;

  std::pmr::unsynchronized_pool_resource memory_;
  /// The base, and where the mapping begins.
  std::pmr::set<std::tuple<HostAddress, HostAddress, Mapping*>> by_base_{&memory_};
  std::pmr::set<std::pair<Mapping*, HostAddress>> by_mapping_{&memory_};
  /// No base lies further from its mapping, so no search need go further.
  std::size_t longest_ = 0;
};

}  // namespace ferry
