// A plugin's calls for memory. What Ferry obtains through them is counted, and observers are told.
// Giving memory back does not throw: a failure loses nothing, and the next call will show it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "mapping/address.hpp"

namespace ferry {

class EventSource;
class OpenDevice;

class BackendMemory {
 public:
  BackendMemory(const OpenDevice& device, const EventSource& events)
      : device_(device), events_(events) {}

  /// Nothing, or null, if there is no room.
  [[nodiscard]] std::optional<DeviceAddress> allocate(std::size_t bytes) const;
  /// With Abilities::allocates_shared: the host can use it too.
  [[nodiscard]] std::optional<DeviceAddress> allocate_shared(std::size_t bytes) const;
  void release(DeviceRange range) const;
  [[nodiscard]] void* allocate_staging(std::size_t bytes) const;
  void release_staging(void* memory, std::size_t bytes) const;
  /// Staging memory that belongs to the program, and so is not counted.
  [[nodiscard]] void* allocate_pinned(std::size_t bytes) const;
  void release_pinned(void* memory, std::size_t bytes) const;

  /// Whether the program has made the range as good as staging memory.
  [[nodiscard]] bool is_pinned(HostRange range) const;
  /// `otherwise` if the plugin cannot tell.
  [[nodiscard]] std::uint64_t free_bytes(std::uint64_t otherwise) const;
  [[nodiscard]] std::uint64_t allocations() const { return allocations_.load(); }

  // With Abilities::pages: addresses that stay while the memory behind them comes and goes.
  [[nodiscard]] std::size_t page_bytes() const;
  [[nodiscard]] std::optional<DeviceAddress> reserve(std::size_t bytes) const;
  void unreserve(DeviceRange range) const;
  /// False if there is no room.
  [[nodiscard]] bool back(DeviceRange range) const;
  /// For an eviction, which must know of a failure.
  void unback(DeviceRange range) const;
  /// For memory that nothing uses any more.
  void discard_backing(DeviceRange range) const;
  /// With Abilities::moves_backing.
  void move_backing(DeviceAddress to, DeviceRange from) const;

 private:
  const OpenDevice& device_;
  const EventSource& events_;
  mutable std::atomic<std::uint64_t> allocations_{0};
};

}  // namespace ferry
