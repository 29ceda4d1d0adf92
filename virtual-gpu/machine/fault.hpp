// How a kernel fails.
#pragma once

#include <cstdint>
#include <string>

namespace virtual_gpu::machine {

enum class FaultKind : std::uint8_t {
  illegal_address,
  misaligned_address,
  stack_overflow,
  invalid_function,
  unknown_instruction,
  assertion,
  trap,
  deadlock,
  out_of_host_memory
};

/// Thrown by an instruction. Its warp adds the place, and makes a Fault of it.
struct Trap {
  FaultKind kind;
  unsigned lane;
  /// What the thread did: "reads 8 bytes at ...".
  std::string deed;
};

struct Fault {
  FaultKind kind;
  /// One line, with the kernel, the thread and the source line.
  std::string message;
};

std::string hexadecimal(std::uint64_t value);

}  // namespace virtual_gpu::machine
