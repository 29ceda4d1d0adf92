// The PTX that GCC embeds for NVIDIA GPUs, with the tables that match it to the host's symbols.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/device/device.hpp"

namespace ferry::gcc {

/// Gangs, workers and vector length as compiled; 0 leaves the choice open.
using CompiledShape = std::array<std::uint16_t, 3>;

/// A kernel's `convention`.
struct Convention {
  CompiledShape shape;
  KernelTurns* turns;
  std::uint32_t openmp_shared_bytes;
};

/// An entry of GCC's table of `declare target` and `declare` variables.
struct VariableEntry {
  const void* address;
  std::uint64_t size_and_link;

  static constexpr std::uint64_t link_bit = std::uint64_t{1} << 63U;
  [[nodiscard]] bool is_link() const { return (size_and_link & link_bit) != 0; }
  [[nodiscard]] HostRange range() const {
    return HostRange::of(address, size_and_link & ~link_bit);
  }
};

/// The kernel that was compiled from a region's host function. Throws if there is none.
const Kernel& kernel_for(Device& device, void (*function)(void*));

}  // namespace ferry::gcc
