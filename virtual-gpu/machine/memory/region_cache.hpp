// The regions that one slice of a block has touched. It keeps their bytes alive, so that accesses
// need no lock.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "virtual-gpu/machine/memory/memory_map.hpp"

namespace virtual_gpu::machine {

/// Addresses that are known to be good, and where their bytes are.
struct Span {
  std::uint64_t begin = 0;
  std::uint64_t bytes = 0;
  std::byte* memory = nullptr;

  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t length) const {
    return address - begin < bytes && length <= bytes - (address - begin);
  }
  [[nodiscard]] std::byte* at(std::uint64_t address) const { return memory + (address - begin); }
};

class RegionCache {
 public:
  RegionCache(const MemoryMap& memory, DeviceSet devices) : memory_(memory), devices_(devices) {}

  /// What the instruction at that place touched last. Others may share the entry.
  Span& hint(const void* instruction) {
    return hints_[reinterpret_cast<std::uintptr_t>(instruction) / 64 % hints_.size()];
  }
  /// Empty unless a region of these devices holds the address.
  Span find(std::uint64_t address);
  void forget();

 private:
  const MemoryMap& memory_;
  DeviceSet devices_;
  std::array<Span, 64> hints_{};
  std::vector<std::shared_ptr<const Region>> held_;
};

}  // namespace virtual_gpu::machine
