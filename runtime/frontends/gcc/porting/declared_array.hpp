// One allocatable under `declare create`, on one device. Guarded by the mutex of
// declared_arrays.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/device/device.hpp"

namespace ferry::gcc {

/// What Ferry has made present for an allocation.
struct DeviceCopy {
  HostRange data;
  Block* block = nullptr;
  /// Of the values that it was given, for as long as it is only offered.
  std::optional<std::size_t> first_hash{};

  void release(Device& device) const;
};

class DeclaredArray {
 public:
  enum class State : std::uint8_t {
    unallocated,
    /// Allocated, and not yet on the device.
    awaited,
    /// On the device, only since a kernel's routines might use it.
    offered,
    /// On the device until it is deallocated.
    in_use,
    /// The program maps it, as it must for libgomp.
    programs_own,
  };

  explicit DeclaredArray(HostRange descriptor);

  [[nodiscard]] HostRange descriptor() const { return descriptor_; }
  [[nodiscard]] HostRange data() const { return data_; }
  [[nodiscard]] State state() const { return state_; }

  /// Catches up with ALLOCATE and DEALLOCATE. False if nothing has changed. A copy that is no
  /// longer its own goes to `left`.
  bool follow(Device& device, std::vector<DeviceCopy>& left);
  void let_go(std::vector<DeviceCopy>& left);
  /// False unless it awaits that very data.
  bool take_over(Device& device, const DeviceCopy& copy);
  void offer(Device& device);
  /// A directive counts on its being present.
  void use(Device& device);
  /// A directive would map it.
  void leave_to_program(Device& device);

 private:
  /// False if there is no room.
  bool create(Device& device);
  void send_descriptor(Device& device) const;

  HostRange descriptor_;
  /// As it was last seen.
  std::vector<std::uint64_t> words_;
  HostRange data_;
  State state_ = State::unallocated;
  std::optional<DeviceCopy> copy_;
};

}  // namespace ferry::gcc
