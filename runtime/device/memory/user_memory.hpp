// The device memory that programs manage themselves, and the mappings that they make to it. Each
// function takes the device's mutex.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "mapping/replay/data_environment.hpp"
#include "runtime/device/memory/device_memory.hpp"

namespace ferry {

class UserMemory {
 public:
  /// Whether two host ranges may stand for the same device memory.
  enum class Aliasing : std::uint8_t { refused, allowed };
  /// Why a request that has a prescribed return value was refused; nothing if it was granted.
  using Objection = std::optional<std::string>;
  struct Use {
    std::size_t allocations = 0;
    std::size_t bytes = 0;
  };

  UserMemory(const Backend& backend, DeviceMutex& mutex, DataEnvironment& environment,
             DeviceMemory& memory)
      : backend_(backend), mutex_(mutex), environment_(environment), memory_(memory) {}
  UserMemory(const UserMemory&) = delete;
  UserMemory& operator=(const UserMemory&) = delete;
  ~UserMemory();

  /// All of the device's memory, or the limit that the user set.
  [[nodiscard]] std::uint64_t capacity() const { return memory_.capacity(); }
  /// How much of that new data could get.
  std::uint64_t free_bytes();

  /// Nothing if there is no room.
  std::optional<DeviceAddress> allocate(std::size_t bytes);
  /// The host can use it too. Where that takes memory of a special kind, which may move between the
  /// two, it does not count towards the capacity.
  std::optional<DeviceAddress> allocate_shared(std::size_t bytes);
  /// Returns its size.
  std::size_t free(DeviceAddress address);
  /// Memory for the work on one queue, which lasts until more is asked for. Nothing if there is no
  /// room.
  std::optional<DeviceAddress> workspace(std::optional<int> queue, std::size_t bytes);
  /// For a loaded program, which is no allocation of the user's. Null if there is no room.
  Block* allocate_for_image(std::size_t bytes);
  void free_for_image(Block& block);

  [[nodiscard]] Objection associate(HostRange range, DeviceAddress address, Aliasing aliasing);
  /// Whatever its reference counts: a region that still names it finds it absent at its end.
  [[nodiscard]] Objection disassociate(HostAddress begin);

  /// Whether the address is known to mean something to the device: its memory, or pinned memory.
  bool knows(DeviceAddress address);
  /// Both throw if a copy that the program asks for cannot be right.
  void check_copy(HostRange host, DeviceAddress device);
  void check_is_host_memory(HostAddress address);
  /// For a caller that has the mutex already.
  [[nodiscard]] Use use(const Lock& held) const;

 private:
  struct Allocation {
    /// Null for what the plugin has allocated as shared.
    Block* block;
    std::size_t bytes;
  };

  [[nodiscard]] std::optional<DeviceRange> allocation_at(DeviceAddress address) const;
  [[nodiscard]] Objection check_within_allocation(DeviceRange range) const;

  const Backend& backend_;
  DeviceMutex& mutex_;
  DataEnvironment& environment_;
  DeviceMemory& memory_;
  std::map<DeviceAddress, Allocation> allocations_;
  /// By queue, or else by thread.
  std::map<std::pair<std::optional<int>, std::thread::id>, Block*> workspaces_;
};

}  // namespace ferry
