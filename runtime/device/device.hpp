// One device and its data environment, shared by every frontend and every thread. Failures throw
// an Error and leave the present table as it was.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <thread>
#include "mapping/construct.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/device/launch/program_set.hpp"
#include "runtime/device/operation/operation.hpp"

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
  /// An address that the program has asked for stays valid. One that it gets whether it wants it or
  /// not is only evicted last.
  enum class Exposure : std::uint8_t { asked_for, incidental };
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
  [[nodiscard]] Rules rules() const { return state_.rules; }
  ProgramSet& programs() { return programs_; }

  // Constructs.
  void enter(Construct& construct, QueueChoice queue);
  void exit(const Construct& construct, QueueChoice queue);
  void update(const Construct& construct, QueueChoice queue);
  /// Enters, launches with the construct's parameters, and exits.
  void run(Construct& construct, const Launch& launch, QueueChoice queue);
  /// Call it before the program gets a device address that has been looked up. Its own CUDA or MPI
  /// code may then use all data that is mapped by now.
  void expose(HostRange range, Exposure exposure = Exposure::asked_for);

  // Copies that bypass the present table.
  void upload(DeviceAddress to, HostRange from, QueueChoice queue);
  void download(HostRange to, DeviceAddress from, QueueChoice queue);
  void copy(DeviceAddress to, DeviceRange from, QueueChoice queue);
  /// From another device, through the host. The choice of queue, for both devices, must block.
  void copy_from(DeviceAddress to, Device& source, DeviceRange from, QueueChoice queue);

  // Numbered queues: device_queues.cpp. No number means all of them.
  void wait(std::optional<int> number);
  bool is_idle(std::optional<int> number);
  /// Later work on `queue` starts after what `awaited` holds now.
  void order(QueueChoice queue, std::optional<int> awaited);
  /// The end of what the queue has been given. Waiting for that leaves its later work alone.
  Ticket mark(int number);
  void wait_for(Ticket ticket);
  /// Whether the number has had work, or a stream of the user's.
  bool has_queue(int number);
  /// Lets the user's own code add work to the queue. Null if the plugin has no such handle.
  void* native_queue(int number);
  /// The queue's later work goes to the user's stream. False if the plugin cannot do that.
  bool set_native_queue(int number, void* stream);

  /// Waits for Ferry's work on the numbered queues. The user's streams may be gone by now.
  void finish();
  /// Waits for every queue, also those of other threads' blocking calls.
  void drain();
  /// Tells the observer of all that the device has done since it was opened.
  void report_totals();

  // Look-ups and the user's own device memory: device_memory.cpp.
  /// Nothing unless all of the range is present.
  std::optional<DeviceAddress> find(HostRange range);
  /// Likewise, but exposed, and null if absent.
  void* pointer_for_program(HostRange range);
  std::optional<HostAddress> find(DeviceAddress address);
  /// The mappings that overlap the range.
  std::vector<Transfer> mappings_in(HostRange range);
  /// Whether the address is known to mean something to the device: its memory, or pinned memory.
  bool knows(DeviceAddress address);
  /// Nothing if there is no room.
  std::optional<DeviceAddress> allocate(std::size_t bytes);
  /// Returns its size.
  std::size_t free(DeviceAddress address);
  [[nodiscard]] Objection associate(HostRange range, DeviceAddress address, Aliasing aliasing);
  /// Whatever its reference counts: a region that still names it finds it absent at its end.
  [[nodiscard]] Objection disassociate(HostAddress begin);
  /// All of the device's memory, or the limit that the user set.
  [[nodiscard]] std::uint64_t capacity() const;
  /// How much of that new data could get.
  std::uint64_t free_bytes();
  /// Gives the pool's idle memory back to the plugin.
  void trim();

  // Advice: device_advice.cpp. Each concerns the mappings that overlap the range, and is false if
  // there are none.
  enum class Reach : std::uint8_t { named, attached_too };
  /// Only `ordinary` undoes a pin. Throws if data that is to be pinned does not fit.
  bool set_standing(HostRange range, Standing standing, Reach reach);
  bool set_read_only(HostRange range, bool read_only);
  bool touch(HostRange range);
  bool prefetch(HostRange range);
  [[nodiscard]] bool evicts() const { return state_.pager != nullptr; }
  /// For the mapping at its start.
  bool is_evicted(HostRange range);
  /// Memory for the work on one queue, which lasts until more is asked for. Nothing if there is no
  /// room.
  std::optional<DeviceAddress> workspace(std::optional<int> queue, std::size_t bytes);

  // Listings: device_report.cpp. They wait for no work, and not long for a stopped thread.
  std::vector<std::string> describe_mappings();
  std::vector<std::string> describe_pending_work();
  std::vector<std::string> describe_statistics();
  /// Mappings and memory that the program has not given up.
  std::vector<std::string> describe_leftovers();
  /// See `describe_suspects`.
  std::vector<std::string> describe_suspects(const std::vector<HostAddress>& running = {});

 private:
  friend class LoadedProgram;

  struct UserAllocation {
    Block* block;
    std::size_t bytes;
  };

  /// It is never evicted.
  Block* allocate_block(Lock& lock, std::size_t bytes);
  void release_block(Block& block);
  std::vector<Mapping*> advised(HostRange range, Reach reach);
  void pin_what_pinned_data_points_to(const Construct& construct);
  [[nodiscard]] std::optional<DeviceRange> allocation_at(DeviceAddress address) const;
  void check_is_host_memory(HostAddress address);
  Objection check_within_allocation(DeviceRange range) const;
  void check_copy(HostRange host, DeviceAddress device);
  void dedicate(int number);
  void catch_up_with_users_streams(std::optional<int> number);

  Backend backend_;
  int number_;
  int count_;
  DeviceState state_;
  // These three are guarded by the state's mutex.
  std::map<DeviceAddress, UserAllocation> user_allocations_;
  std::map<int, void*> users_streams_;
  /// By queue, or else by thread.
  std::map<std::pair<std::optional<int>, std::thread::id>, Block*> workspaces_;
  ProgramSet programs_;
};

}  // namespace ferry
