// What a device tells observers, as it hands work to its plugin: one type for each thing that can
// happen.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "mapping/address.hpp"
#include "mapping/plan.hpp"
#include "runtime/events/totals.hpp"

namespace ferry {

struct ConstructPlace;
struct NamedRange;

/// Whose work a call is. Without Observer::Detail::contexts, it is all zeros.
struct CallContext {
  Site site;
  const ConstructPlace* place;
  /// Null outside the program's named ranges.
  const NamedRange* range;
};

}  // namespace ferry

namespace ferry::event {

/// On the host's clock, also for a device's work.
struct Interval {
  std::chrono::steady_clock::time_point start{};
  std::chrono::nanoseconds duration{};

  [[nodiscard]] std::chrono::steady_clock::time_point end() const { return start + duration; }
};

// Every observer gets these two, as a device is shut down and as the program exits.

struct Summary {
  Totals totals;
};
struct Leftover {
  std::string_view text;
};

// With Observer::Detail::operations.

struct DeviceOpened {
  std::string_view name;
  std::uint64_t memory_bytes;
  /// Its kernels' times then say nothing about a GPU's.
  bool runs_on_cpu = false;
};
/// A program's code was not in the kernel cache, and has been compiled for the device.
struct Compiled {
  std::string_view architecture;
  std::chrono::nanoseconds duration;
};
/// From the plugin, and back to it.
struct MemoryObtained {
  DeviceRange range;
};
struct MemoryReturned {
  DeviceRange range;
};
struct StagingObtained {
  std::uint64_t bytes;
};
struct StagingReturned {
  std::uint64_t bytes;
};
/// A construct took a block from the pool, or let go of one.
struct Allocated {
  DeviceRange block;
};
struct Freed {
  DeviceRange block;
};

struct Mapped {
  Transfer data;
};
struct Unmapped {
  Transfer data;
};
struct Attached {
  Transfer pointer;
};
/// Only the pointer's target is mapped.
struct NotAttached {
  HostAddress pointer;
};
/// The program has been given a device address.
struct Exposed {};

/// A download was left out, since it would write to read-only memory.
struct ConstantKept {
  HostRange range;
};
/// A slab has lost its device memory, or got some again.
struct Evicted {
  DeviceAddress slab;
  std::uint64_t written_bytes;
};
struct Fetched {
  DeviceRange slab;
};
/// A copy to or from evicted data, which never reaches the device.
struct SpillCopy {
  Transfer data;
};
struct DeviceCopy {
  DeviceAddress to;
  DeviceRange from;
};

/// Each of the next five comes before the work is handed over, and its End after.
template <class Begin>
struct End {
  Begin of;
};
/// What a compute construct does before its launch, and after.
struct Entry {};
struct Exit {};
/// The program's data; not argument blocks or pointers.
struct Upload {
  Transfer data;
};
struct Download {
  Transfer data;
};
struct Launch {
  std::string_view kernel;
  /// Zeros on a device that runs host code.
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
};

// With Observer::Detail::calls.

/// All that one directive or routine has a device do. It has a queue's number unless it blocks.
struct CallBegan {
  std::string_view name;
  std::optional<int> queue;
};
struct CallEnded {
  std::string_view name;
  Interval time;
};
/// The queue, or else the host, has waited for the queue `awaited`, or else for all.
struct Waited {
  std::optional<int> queue;
  std::optional<int> awaited;
};

/// The program's own device memory, and the mappings that it makes to that.
struct UserAllocated {
  DeviceRange range;
};
struct UserFreed {
  DeviceRange range;
};
struct Associated {
  Transfer data;
};
struct Disassociated {
  HostAddress host;
};
/// A global is present while its program is loaded. `contents` has the device's first value.
struct Declared {
  Transfer data;
  const void* contents;
};
struct Undeclared {
  HostAddress host;
};
/// Memory for this launch alone.
struct LaunchMemory {
  DeviceRange range;
};
/// A queued kernel has left a scalar as it was, so it is not copied back. Only for the checker.
struct Unchanged {
  Transfer data;
};

// With Observer::Detail::contexts. They belong to no device.

/// This thread has entered a range that the program has named, or has left its innermost.
struct RangeBegan {
  std::string_view name;
  /// Null if it counts as part of the one around it.
  const NamedRange* range;
};
struct RangeEnded {};

// With Observer::Detail::timing.

/// The host's bytes are about to be uploaded, or have been downloaded. They may be read now.
struct HostRead {
  Transfer data;
};
struct HostWritten {
  Transfer data;
};
/// Work has finished on the device. It comes later, on any thread.
struct DeviceWork {
  enum class Kind : std::uint8_t { kernel, upload, download, device_copy };
  Kind kind;
  std::string_view kernel{};
  /// Of an upload or a download.
  std::uint64_t bytes = 0;
  std::string_view queue{};
  Interval time{};
  /// Of the call that handed it over.
  CallContext context{};
};
/// A task's body has run on this thread, or has been queued by it. It belongs to no device.
struct TaskRan {
  std::string_view name;
  std::uint64_t id;
  std::span<const std::uint64_t> predecessors;
  Interval time;
};

using Any =
    std::variant<Summary, Leftover, DeviceOpened, Compiled, MemoryObtained, MemoryReturned,
                 StagingObtained, StagingReturned, Allocated, Freed, Mapped, Unmapped, Attached,
                 NotAttached, Exposed, ConstantKept, Evicted, Fetched, SpillCopy, DeviceCopy, Entry,
                 End<Entry>, Exit, End<Exit>, Upload, End<Upload>, Download, End<Download>, Launch,
                 End<Launch>, CallBegan, CallEnded, Waited, UserAllocated, UserFreed, Associated,
                 Disassociated, Declared, Undeclared, LaunchMemory, Unchanged, HostRead,
                 HostWritten, DeviceWork, TaskRan, RangeBegan, RangeEnded>;

template <class What>
inline constexpr bool is_end = false;
template <class Begin>
inline constexpr bool is_end<End<Begin>> = true;

}  // namespace ferry::event

namespace ferry {

struct Event {
  event::Any what;
  /// The program's call that caused it.
  Site site = Site::unknown;

  template <class... Types>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Types>(what) || ...);
  }

  /// Calls the handler that takes this type of event, if there is one.
  template <class... Handlers>
  void match(const Handlers&... handlers) const {
    (offer(handlers, &Handlers::operator()) || ...);
  }

 private:
  template <class Handler, class What>
  bool offer(const Handler& handler, void (Handler::* /*signature*/)(const What&) const) const {
    const What* found = std::get_if<What>(&what);
    if (found != nullptr) handler(*found);
    return found != nullptr;
  }
};

}  // namespace ferry
