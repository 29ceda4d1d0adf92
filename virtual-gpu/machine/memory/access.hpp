// The one place that decides whether a thread may touch an address, and finds its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "virtual-gpu/machine/core.hpp"

namespace virtual_gpu::machine {

struct Access {
  enum class Kind : std::uint8_t { read, write, update };
  Kind kind;
  /// At most 8.
  unsigned bytes;
  unsigned alignment;
};

/// Throws Trap for a bad access. It leaves in `hint` what may serve the next one.
[[gnu::noinline]] std::byte* locate_slowly(Core& core, Span& hint, std::uint64_t address,
                                           unsigned lane, Access access);

inline std::byte* locate(Core& core, Span& hint, std::uint64_t address, unsigned lane,
                         Access access) {
  if ((address & (access.alignment - 1)) == 0) {
    if (hint.holds(address, access.bytes)) return hint.at(address);
    const std::uint64_t local = address - ptx::base_of(ptx::Window::local);
    if (local < core.frame->local_end) return core.warp->stack.local_byte(local, lane);
  }
  return locate_slowly(core, hint, address, lane, access);
}

/// For the functions that the driver supplies.
std::uint64_t read_value(Core& core, std::uint64_t address, unsigned lane, unsigned bytes);
std::string read_string(Core& core, std::uint64_t address, unsigned lane,
                        std::size_t most_bytes = std::string::npos);

}  // namespace virtual_gpu::machine
