// Instructions are not decoded: any four bytes that could be an address or a call count as one.
// That finds too much, which costs only time.
#include "runtime/frontends/gcc/named_storage.hpp"

#include <cstring>
#include <set>

namespace {

struct UnwindBases {
  void* text;
  void* data;
  void* function;
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libgcc exports it, but has no header for it.
extern "C" const void* _Unwind_Find_FDE(void* address, UnwindBases* bases);

namespace ferry::gcc {
namespace {

/// How far a named address may lie before its variable: lower bounds are folded into it.
constexpr std::size_t reach = 4096;

template <class Value>
Value read(HostAddress address) {
  Value value{};
  std::memcpy(&value, to_pointer(address), sizeof value);
  return value;
}

/// From its unwinding entry, whose fourth word is its length. Empty unless one starts there.
HostRange code_of(HostAddress function) {
  UnwindBases bases{};
  const void* entry = _Unwind_Find_FDE(to_pointer(function), &bases);
  if (entry == nullptr || host_address(bases.function) != function) return {};
  return {function, read<std::uint32_t>(host_address(entry) + 12)};
}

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
  // A library goes through tables that are filled in later.
  if (origin.is_library || code_of(function).empty()) return writable;

  std::set<HostAddress> named;
  const auto note = [&](HostAddress address) {
    const auto touches = [&](HostRange segment) { return segment.overlaps({address, reach}); };
    if (std::ranges::any_of(writable, touches)) named.insert(address);
  };
  std::set<HostAddress> seen{function};
  std::vector pending{function};
  const auto follow = [&](HostAddress target) {
    if (origin.object.segment_of({target, 1}, PT_LOAD) != nullptr && seen.insert(target).second) {
      pending.push_back(target);
    }
  };
  while (!pending.empty()) {
    const HostRange code = code_of(pending.back());
    pending.pop_back();
    for (HostAddress place = code.begin + 1; place < code.end(); ++place) {
      const auto before = read<std::uint8_t>(place - 1);
      const bool is_short_jump = before == 0xeb || (before & 0xf0U) == 0x70;
      if (is_short_jump) follow(place + 1 + static_cast<HostAddress>(read<std::int8_t>(place)));
      if (place + 4 > code.end()) continue;
      const auto word = static_cast<HostAddress>(read<std::int32_t>(place));
      const HostAddress relative = place + 4 + word;
      const bool is_relative_operand = (before & 0xc7U) == 0x05;
      const bool is_call_or_jump = before == 0xe8 || before == 0xe9 || (before & 0xf0U) == 0x80;
      if (is_relative_operand) note(relative);
      // A function whose address is taken counts as called: the body of a `parallel`, for one.
      if (is_relative_operand || is_call_or_jump) follow(relative);
      if (origin.object.base == 0) {
        note(word);
        follow(word);
      }
    }
  }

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
