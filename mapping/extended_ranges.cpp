#include "mapping/extended_ranges.hpp"

#include <algorithm>
#include <iterator>

namespace ferry {

void ExtendedRanges::add(Mapping& mapping, HostAddress base) {
  if (mapping.host.contains(base) || !by_mapping_.insert({&mapping, base}).second) return;
  by_base_.emplace(base, mapping.host.begin, &mapping);
  mapping.is_extended = true;
  longest_ = std::max(
      longest_, base < mapping.host.begin ? mapping.host.begin - base : base - mapping.host.end());
}

void ExtendedRanges::erase(Mapping& mapping, HostAddress begin) {
  auto entry = by_mapping_.lower_bound({&mapping, 0});
  while (entry != by_mapping_.end() && entry->first == &mapping) {
    by_base_.erase({entry->second, begin, &mapping});
    entry = by_mapping_.erase(entry);
  }
  if (by_base_.empty()) longest_ = 0;
}

Mapping* ExtendedRanges::first_of(HostAddress base, HostAddress lowest) const {
  for (auto entry = by_base_.lower_bound({base, lowest, nullptr});
       entry != by_base_.end() && std::get<0>(*entry) == base; ++entry) {
    // One that the table has hidden holds no range.
    if (Mapping* mapping = std::get<2>(*entry); !mapping->host.empty()) return mapping;
  }
  return nullptr;
}

Mapping* ExtendedRanges::with_base(HostAddress address) const { return first_of(address, 0); }

/// It steps from base to base, so the tiles of one array cost no more than one section.
Mapping* ExtendedRanges::holding(HostAddress address) const {
  const auto above = by_base_.lower_bound({address, 0, nullptr});
  for (auto after = above; after != by_base_.begin();) {
    const HostAddress base = std::get<0>(*std::prev(after));
    if (address - base > longest_) break;
    if (Mapping* mapping = first_of(base, address)) return mapping;
    after = by_base_.lower_bound({base, 0, nullptr});
  }
  for (auto entry = above; entry != by_base_.end();) {
    const HostAddress base = std::get<0>(*entry);
    if (base - address > longest_) break;
    Mapping* mapping = first_of(base, 0);
    if (mapping != nullptr && mapping->host.begin < address) return mapping;
    entry = by_base_.upper_bound({base, ~HostAddress{0}, nullptr});
  }
  return nullptr;
}

}  // namespace ferry
