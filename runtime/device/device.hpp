// One device and its data environment, shared by every frontend and every thread. Failures throw
// an Error and leave the present table as it was.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mapping/construct.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/program_set.hpp"

namespace ferry {

class Device {
 public:
  struct Identity {
    const Plugin& plugin;
    int ordinal;
    /// The number by which programs know it, and how many they see.
    int number;
    int count;
  };

  /// Whether two host ranges may stand for the same device memory.
  enum class Aliasing : std::uint8_t { refused, allowed };
  /// Why a request that has a prescribed return value was refused; nothing if it was granted.
  using Objection = std::optional<std::string>;

  Device(const Identity& identity, const Settings& settings, const ProgramRegistry& registry,
         Observer* observer);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] const FerryDeviceInfo& info() const { return backend_.info(); }
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] int count() const { return count_; }
  ProgramSet& programs() { return programs_; }

  // Constructs.
  void enter(Construct& construct, QueueChoice queue);
  void exit(const Construct& construct, QueueChoice queue);
  void update(const Construct& construct, QueueChoice queue);
  /// Enters, launches with the construct's parameters, and exits.
  void run(Construct& construct, const FerryLaunch& launch, std::string_view kernel_name,
           QueueChoice queue);

  // Copies that bypass the present table.
  void upload(DeviceAddress to, HostRange from, QueueChoice queue);
  void download(HostRange to, DeviceAddress from, QueueChoice queue);
  void copy(DeviceAddress to, DeviceRange from, QueueChoice queue);

  // Numbered queues. No number means all of them.
  void wait(std::optional<int> number);
  bool is_idle(std::optional<int> number);
  /// Later work on `queue` starts after what `awaited` holds now.
  void order(int queue, std::optional<int> awaited);
  /// Null if the plugin has no such thing.
  void* native_queue(int number);
  /// Waits for every queue, also those of other threads' blocking calls.
  void drain();

  // Look-ups and the user's own device memory: device_memory.cpp.
  /// Nothing unless all of the range is present.
  std::optional<DeviceAddress> find(HostRange range);
  std::optional<HostAddress> find(DeviceAddress address);
  /// Nothing if there is no room.
  std::optional<DeviceAddress> allocate(std::size_t bytes);
  void free(DeviceAddress address);
  [[nodiscard]] Objection associate(HostRange range, DeviceAddress address, Aliasing aliasing);
  [[nodiscard]] Objection disassociate(HostAddress begin);
  /// All of the device's memory, or the limit that the user set.
  [[nodiscard]] std::uint64_t capacity() const;
  /// How much of that new data could get.
  std::uint64_t free_bytes();
  /// Gives the pool's idle memory back to the plugin.
  void trim();

 private:
  friend class LoadedProgram;

  struct UserAllocation {
    Block* block;
    std::size_t bytes;
  };

  Block* allocate_block(Lock& lock, std::size_t bytes);
  Objection check_within_allocation(DeviceRange range) const;
  void check_copy(HostRange host, DeviceAddress device);

  Backend backend_;
  int number_;
  int count_;
  DeviceState state_;
  /// Guarded by the state's mutex.
  std::map<DeviceAddress, UserAllocation> user_allocations_;
  ProgramSet programs_;
};

}  // namespace ferry
