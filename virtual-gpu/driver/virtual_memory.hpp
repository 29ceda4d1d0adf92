// Addresses and memory that are asked for apart, and then mapped to one another. Guarded by the
// driver's mutex. Unmapping waits for nothing, so work that still needs the memory faults.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "virtual-gpu/driver/allocations.hpp"

namespace virtual_gpu::driver {

/// All its functions throw Failure.
class VirtualMemory {
 public:
  using Handle = CUmemGenericAllocationHandle;

  VirtualMemory(machine::MemoryMap& map, Capacity& capacity, std::uint64_t page_bytes)
      : map_(map), capacity_(capacity), page_bytes_(page_bytes) {}

  std::uint64_t reserve(std::uint64_t bytes, std::uint64_t alignment);
  void unreserve(std::uint64_t address, std::uint64_t bytes);
  Handle create(CUdevice device, std::uint64_t bytes);
  void release(Handle handle);
  void map(std::uint64_t address, std::uint64_t bytes, Handle handle);
  void unmap(std::uint64_t address, std::uint64_t bytes);
  void allow(std::uint64_t address, std::uint64_t bytes, machine::DeviceSet devices);

 private:
  struct Reservation {
    std::uint64_t bytes;
    std::shared_ptr<void> pages;
  };
  /// It lasts until it has been released and is mapped nowhere.
  struct Memory {
    std::uint64_t bytes;
    std::shared_ptr<void> pages;
  };
  struct Mapping {
    Memory memory;
    std::shared_ptr<void> reserved_pages;
    machine::DeviceSet devices = 0;
  };

  void require_whole_pages(std::uint64_t bytes) const;
  void require_whole_mappings(std::uint64_t address, std::uint64_t bytes) const;
  [[nodiscard]] bool has_mapping_in(std::uint64_t address, std::uint64_t bytes) const;

  machine::MemoryMap& map_;
  Capacity& capacity_;
  std::uint64_t page_bytes_;
  std::map<std::uint64_t, Reservation> reservations_;
  std::map<Handle, Memory> memories_;
  std::map<std::uint64_t, Mapping> mappings_;
  Handle last_handle_ = 0;
};

}  // namespace virtual_gpu::driver
