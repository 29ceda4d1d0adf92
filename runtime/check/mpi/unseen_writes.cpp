#include "runtime/check/mpi/unseen_writes.hpp"

#include "runtime/check/shadow/access.hpp"
#include "runtime/check/shadow/records.hpp"

namespace ferry::check {
namespace {

/// The flags come first: without them, the memory may be gone.
void compare_sides(HostRange own, HostAddress other, Site site) {
  const auto* values = static_cast<const std::uint8_t*>(to_pointer(own.begin));
  const auto* others = static_cast<const std::uint8_t*>(to_pointer(other));
  const auto has_changed = [&](std::size_t index) {
    return (Cell(own.begin + index).flags() & Cell(other + index).flags() & flag::shared) != 0 &&
           values[index] != others[index];
  };
  for (std::size_t index = 0; index < own.size; ++index) {
    const std::size_t first = index;
    while (index < own.size && has_changed(index)) ++index;
    if (index > first)
      on_library_access({own.begin + first, index - first}, LibraryUse::has_written, "writes",
                        site);
  }
}

/// The keys of `mappings` are their ranges on the side that `range` is on.
void compare_mappings(RangeMap<Mapped>& mappings, HostRange range, Site site) {
  for (HostRange rest = range; !rest.empty();) {
    const auto* entry = mappings.find(rest);
    if (entry == nullptr) return;
    const auto& [whole, mapping] = *entry;
    const HostRange part = rest.intersection(whole);
    const HostAddress other = whole == mapping.host ? mapping.twin : mapping.host.begin;
    // The two sides of the other kinds may differ from the start, or share one address.
    if (mapping.kind == Mapped::Kind::ordinary && mapping.twin < alias_offset)
      compare_sides(part, other + (part.begin - whole.begin), site);
    rest = HostRange::between(part.end(), range.end());
  }
}

}  // namespace

void notice_unseen_writes(HostRange range, Site site) {
  const std::lock_guard lock(records().mutex);
  for (auto& [label, device] : records().devices) compare_mappings(device.by_host, range, site);
  compare_mappings(records().by_twin, range, site);
}

}  // namespace ferry::check
