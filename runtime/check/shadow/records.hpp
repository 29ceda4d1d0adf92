// The checker's records of mappings and memory, and the mutex that guards them. The shadow says
// that an access is wrong; these say what it was an access to.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/check/shadow/work_order.hpp"
#include "runtime/events/checker.hpp"

namespace ferry::check {

/// Ranges that do not overlap, each with a value.
template <class Value>
class RangeMap {
 public:
  using Entry = std::pair<HostRange, Value>;

  /// The lowest that overlaps the range; null if none does.
  Entry* find(HostRange range) {
    const auto found = entries_.upper_bound(range.begin);
    return found != entries_.end() && found->second.first.begin < range.end() ? &found->second
                                                                              : nullptr;
  }
  /// Replaces all that it overlaps.
  void put(HostRange range, Value value) {
    erase(range);
    if (!range.empty()) entries_.emplace(range.end(), Entry{range, std::move(value)});
  }
  void erase(HostRange range) {
    while (const Entry* entry = find(range)) entries_.erase(entry->first.end());
  }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

 private:
  /// By their ends.
  std::map<HostAddress, Entry> entries_;
};

struct Mapped {
  enum class Kind : std::uint8_t { ordinary, associated, declared };

  HostRange host;
  /// Where the device's shadow is. That is the device address, unless the value lives at the
  /// host's.
  HostAddress twin = 0;
  Site site = Site::unknown;
  const char* name = nullptr;
  Kind kind = Kind::ordinary;
  /// How far it reaches past its allocation, which has been reported.
  std::size_t excess_bytes = 0;

  [[nodiscard]] HostRange twin_range() const { return {twin, host.size}; }
};

/// A mapping that has ended and left wrong bytes on the host.
struct Ended {
  Mapped mapping;
  /// Who had last written on the device, from each host address on.
  std::map<HostAddress, std::uint32_t> writers{};
};

/// A copy that has moved unwritten bytes, and the mapping that they first lay in, if it is known.
struct Moved {
  Site copy;
  std::optional<Mapped> source;
};

struct DeviceRecords {
  RangeMap<Mapped> by_host;
  RangeMap<Site> user_memory;
};

struct Records {
  /// Recursive, since printing a finding can free memory.
  std::recursive_mutex mutex;
  Checker::Questions questions{};
  std::map<std::string, DeviceRecords, std::less<>> devices;
  /// All devices' mappings, by the shadow of their device memory.
  RangeMap<Mapped> by_twin;
  RangeMap<Ended> ended;
  /// By the shadow of where they went.
  RangeMap<Moved> moved;
  RangeMap<std::string> slabs;
  WorkOrder order;

  // One device call is under way at a time, so there is at most one kernel.
  DeviceRecords* kernels_device = nullptr;
  Site kernel_site = Site::unknown;
  /// The stack of the thread that launched it, above the launch.
  HostRange launchers_stack;
  /// The rest is read without the mutex. First the stack below the launch, which
  /// `kernel_is_running` publishes.
  HostRange launchers_frames;
  std::atomic<bool> kernel_is_running{false};
  std::atomic<WorkId> kernels_work{0};
  /// Rises whenever what a thread has cached of these records may be out of date.
  std::atomic<std::uint64_t> generation{1};

  /// The first mapping of any device that overlaps the host range.
  const Mapped* find_mapping(HostRange range) {
    for (auto& [label, device] : devices) {
      if (const auto* entry = device.by_host.find(range)) return &entry->second;
    }
    return nullptr;
  }
};

/// Never destroyed.
Records& records();

}  // namespace ferry::check
