// The calling thread's stack, outside Ferry.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "mapping/address.hpp"

// The linker's marks for the start of this library and the end of its code.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start, _etext;

namespace ferry {

inline bool is_ferrys_code(HostAddress address) {
  return host_address(&__ehdr_start) <= address && address < host_address(&_etext);
}

struct StackFrame {
  HostAddress return_address = 0;
  HostAddress function = 0;
  /// DWARF's canonical frame address; 0 for the outermost frame.
  HostAddress base = 0;
  /// By DWARF's numbers. Only those that calls preserve are known.
  std::array<std::optional<std::uint64_t>, 16> registers{};
};

/// All the room that it may take.
HostRange own_stack();

/// The innermost first.
std::vector<StackFrame> programs_frames(std::size_t most);
/// Only their return addresses, for as long as `visit` returns true.
void visit_programs_calls(std::function<bool(HostAddress)> visit);

}  // namespace ferry
