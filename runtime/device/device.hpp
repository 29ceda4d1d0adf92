// One device and its data environment, shared by every frontend and every thread. It owns the
// parts, and the one mutex that they share. Failures throw an Error and leave the present table as
// it was.
#pragma once

#include <cstdint>
#include <memory>

#include "mapping/construct.hpp"
#include "runtime/device/launch/program_set.hpp"
#include "runtime/device/memory/data_advice.hpp"
#include "runtime/device/memory/present_data.hpp"
#include "runtime/device/memory/user_memory.hpp"
#include "runtime/device/operation/numbered_queues.hpp"
#include "runtime/device/operation/operations.hpp"
#include "runtime/device/report/listings.hpp"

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

  /// An address that the program has asked for, by a routine or a clause, stays valid. One that it
  /// gets whether it wants it or not is only evicted last.
  enum class Exposure : std::uint8_t { asked_for, use_device, incidental };

  Device(const Identity& identity, const Settings& settings, const ProgramRegistry& registry,
         Observer* observer);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] const FerryDeviceInfo& info() const { return backend_.info(); }
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] int count() const { return count_; }
  /// Tells it from a device that had the same number before.
  [[nodiscard]] std::uint32_t serial() const { return serial_; }
  [[nodiscard]] Rules rules() const { return rules_; }

  NumberedQueues& queues() { return queues_; }
  PresentData& present() { return present_; }
  UserMemory& user_memory() { return user_memory_; }
  DataAdvice& advice() { return *advice_; }
  Listings& listings() { return listings_; }
  ProgramSet& programs() { return programs_; }

  // Constructs.
  void enter(Construct& construct, QueueChoice queue);
  void exit(const Construct& construct, QueueChoice queue) { operations_.exit(construct, queue); }
  void update(const Construct& construct, QueueChoice queue) {
    operations_.update(construct, queue);
  }
  /// Enters, launches with the construct's parameters, and exits.
  void run(Construct& construct, const Launch& launch, QueueChoice queue) {
    operations_.run(construct, launch, queue);
  }
  /// Call it before the program gets a device address that has been looked up. Its own CUDA or MPI
  /// code may then use all data that is mapped by now.
  void expose(HostRange range, Exposure exposure = Exposure::asked_for);
  /// Looks the range up and exposes it. Null unless all of it is present.
  void* pointer_for_program(HostRange range);

  // Copies that bypass the present table.
  void upload(DeviceAddress to, HostRange from, QueueChoice queue);
  void download(HostRange to, DeviceAddress from, QueueChoice queue);
  void copy(DeviceAddress to, DeviceRange from, QueueChoice queue);
  /// From another device. The choice of queue, for both devices, must block.
  void copy_from(DeviceAddress to, Device& source, DeviceRange from, QueueChoice queue);

  /// Waits for all work, and gives the pool's idle memory back to the plugin.
  void trim();
  /// Tells the observer of all that the device has done since it was opened.
  void report_totals();

 private:
  int number_;
  int count_;
  std::uint32_t serial_;
  Rules rules_;
  Backend backend_;
  const Policy policy_;
  const MemoryBudget budget_;

  // These are guarded by the mutex.
  DeviceMutex mutex_;
  DataEnvironment environment_;
  Pool pool_;
  Stager stager_;
  Timeline timeline_;
  Milestones milestones_;
  Reporter reporter_;
  DeviceMemory memory_;

  // These take it themselves.
  Operations operations_;
  NumberedQueues queues_;
  PresentData present_;
  UserMemory user_memory_;
  std::unique_ptr<DataAdvice> advice_;
  Listings listings_;
  ProgramSet programs_;
};

}  // namespace ferry
