// All that a kernel is started with.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "virtual-gpu/machine/memory/heap.hpp"
#include "virtual-gpu/machine/monitor.hpp"
#include "virtual-gpu/machine/program.hpp"

namespace virtual_gpu::machine {

using Extent = std::array<std::uint32_t, 3>;

constexpr std::uint64_t volume(const Extent& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

/// The point with that number, where x varies fastest.
constexpr Extent point_in(const Extent& extent, std::uint64_t number) {
  return {static_cast<std::uint32_t>(number % extent[0]),
          static_cast<std::uint32_t>(number / extent[0] % extent[1]),
          static_cast<std::uint32_t>(number / extent[0] / extent[1])};
}

struct Launch {
  std::shared_ptr<const Program> program;
  const Routine* kernel;
  Extent grid;
  Extent block;
  std::uint64_t dynamic_shared_bytes = 0;
  /// One for each of the kernel's argument registers.
  std::vector<std::uint64_t> arguments{};

  const MemoryMap* memory;
  std::shared_ptr<Heap> heap;
  /// Whose memory it may touch.
  DeviceSet devices = every_device;
  unsigned multiprocessors = 1;
  std::uint64_t most_calls = 1024;
  /// Only for a program that was loaded to be monitored.
  std::shared_ptr<Monitor> monitor{};
};

}  // namespace virtual_gpu::machine
