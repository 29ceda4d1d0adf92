#include "runtime/frontends/gcc/host/named_storage.hpp"

#include <algorithm>
#include <set>

#include "runtime/binary/machine_code.hpp"

namespace ferry::gcc {
namespace {

/// How far a named address may lie before its variable: lower bounds are folded into it.
constexpr std::size_t reach = 4096;

std::vector<HostRange> writable_segments(const LoadedObject& object) {
  std::vector<HostRange> ranges;
  for (const Elf64_Phdr& segment : object.segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    ranges.push_back({object.base + segment.p_vaddr, segment.p_memsz});
  }
  return ranges;
}

}  // namespace

std::vector<HostRange> named_storage(const Origin& origin, HostAddress function) {
  std::vector<HostRange> writable = writable_segments(origin.object);
  std::set<HostAddress> named;
  const auto note = [&](HostAddress address, Reference kind) {
    const auto touches = [&](HostRange segment) { return segment.overlaps({address, reach}); };
    if (kind == Reference::operand && std::ranges::any_of(writable, touches)) named.insert(address);
  };
  // A library goes through tables that are filled in later.
  if (origin.is_library || !for_each_reference(origin.object, function, note)) return writable;

  std::vector<HostRange> ranges;
  for (const HostAddress address : named) {
    const HostRange range{address, reach};
    if (!ranges.empty() && ranges.back().overlaps(range)) {
      ranges.back() = ranges.back().hull(range);
    } else {
      ranges.push_back(range);
    }
  }
  return ranges;
}

}  // namespace ferry::gcc
