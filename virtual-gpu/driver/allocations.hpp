// The memory that the program has asked the driver for. Guarded by the driver's mutex.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "plugins/cuda/driver_api.hpp"
#include "virtual-gpu/machine/memory/memory_map.hpp"

namespace virtual_gpu::driver {

constexpr machine::DeviceSet only(CUdevice device) { return machine::DeviceSet{1} << device; }

/// How much of each device's memory is taken.
class Capacity {
 public:
  Capacity(unsigned devices, std::uint64_t bytes) : free_bytes_(devices, bytes) {}

  [[nodiscard]] std::uint64_t free_bytes(CUdevice device) const {
    return free_bytes_.at(static_cast<std::size_t>(device));
  }
  /// Throws Failure if there is not that much.
  void take(CUdevice device, std::uint64_t bytes);
  void give_back(CUdevice device, std::uint64_t bytes);

 private:
  std::vector<std::uint64_t> free_bytes_;
};

class Allocations {
 public:
  using Kind = machine::Region::Kind;

  Allocations(machine::MemoryMap& map, Capacity& capacity) : map_(map), capacity_(capacity) {}

  /// These throw Failure.
  std::uint64_t allocate(CUcontext owner, Kind kind, std::uint64_t bytes);
  void register_host_memory(CUcontext owner, std::uint64_t address, std::uint64_t bytes);
  /// Null unless an allocation starts there.
  [[nodiscard]] CUcontext owner_of(std::uint64_t address) const;
  /// Managed memory counts as an ordinary allocation.
  void free(std::uint64_t address, Kind kind);
  /// Gives how many there were.
  std::size_t free_all(CUcontext owner);

 private:
  struct Allocation {
    CUcontext owner;
    Kind kind;
    std::uint64_t bytes;
  };

  machine::MemoryMap& map_;
  Capacity& capacity_;
  std::map<std::uint64_t, Allocation> allocations_;
};

}  // namespace virtual_gpu::driver
