// What a device tells observers, as it hands work to its plugin.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <chrono>
#include <optional>
#include <span>
#include "mapping/address.hpp"
#include "runtime/base/text.hpp"

namespace ferry {

/// Since a device was opened.
struct Totals {
  std::uint64_t launches = 0;
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
  std::uint64_t allocations = 0;
  std::uint64_t peak_fragmented_bytes = 0;
  // Under --oversubscribe. The two that are moved count above as well.
  std::uint64_t evictions = 0;
  std::uint64_t bytes_needed = 0;
  std::uint64_t bytes_fetched = 0;
  std::uint64_t bytes_written_back = 0;
};

inline std::string eviction_text(const Totals& totals) {
  return text(
      "{} evictions: kernels needed {} of present data, for which {} were fetched and {} written "
      "back",
      totals.evictions, size_text(totals.bytes_needed), size_text(totals.bytes_fetched),
      size_text(totals.bytes_written_back));
}

struct Event {
  enum class Kind : std::uint8_t {
    /// As the device is shut down, and as the program exits. Every observer gets these.
    totals,
    device_opened,
    /// The pool obtained memory from the plugin, or gave some back.
    memory_obtained,
    memory_returned,
    staging_obtained,
    staging_returned,
    /// A construct took a block from the pool, or let go of one.
    allocated,
    freed,
    mapped,
    unmapped,
    attached,
    /// The pointer at `host` was to be attached, but only its target is mapped.
    not_attached,
    /// A download was left out, since it would write to read-only memory.
    constant_kept,
    /// A slab has lost its device memory, or got some again. `bytes` were copied.
    evicted,
    fetched,
    /// A copy to or from evicted data, which never reaches the device.
    spill_copy,
    /// What is left as a device is shut down or the program exits, as text in `name`.
    leftover,

    /// The program has been given a device address.
    exposed,

    // These come only if the observer wants calls.
    /// The program's own device memory, and the mappings that it makes to that.
    user_allocated,
    user_freed,
    associated,
    disassociated,
    /// A global is present while its program is loaded. `contents` has the device's first value.
    declared,
    undeclared,
    /// Memory for this launch alone.
    launch_memory,
    /// A queued kernel has left a scalar as it was, so it is not copied back. Only for the checker.
    unchanged,
    /// The host, or else the queue `number`, has waited for the queue `awaited`, or else for all.
    waited,

    // These four come only if the observer wants timing.
    /// The host's bytes are about to be uploaded, or have been downloaded. They may be read now.
    host_read,
    host_written,
    /// Work has finished on the device. It comes later, on any thread.
    device_work,
    /// A task's body has run on this thread, or has been queued by it. It belongs to no device.
    task,

    // The rest come twice: before the work is handed over, and after.
    /// All that one directive or routine has a device do; `name` says which. Only on request.
    call,
    /// What a compute construct does before its launch, and after.
    entry,
    exit,
    /// The program's data; not argument blocks or pointers. A copy within the device has its source
    /// in `host`.
    upload,
    download,
    device_copy,
    launch,
  };
  Kind kind;
  bool is_end = false;
  /// The device's or the kernel's.
  std::string_view name{};
  std::uint64_t bytes = 0;
  HostAddress host = 0;
  DeviceAddress device{};
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  /// The data's name, for `given_name`.
  const char* variable = nullptr;
  /// Left unknown, it becomes that of the thread's call.
  Site site = Site::unknown;

  // For `device_work`, and the first two for the end of a `call`. Device times are on the host's
  // clock.
  std::chrono::steady_clock::time_point start{};
  std::chrono::nanoseconds duration{};
  /// A launch, or one of the kinds of copy.
  Kind work = Kind::launch;
  std::string_view queue{};

  /// The queue that a `call` goes to, unless it blocks. See also `waited`.
  std::optional<int> number{};
  std::optional<int> awaited{};
  const void* contents = nullptr;
  const Totals* totals = nullptr;
  std::uint64_t task = 0;
  std::span<const std::uint64_t> predecessors{};

  [[nodiscard]] Event end() const {
    Event event = *this;
    event.is_end = true;
    return event;
  }
};

/// Called from any thread, never under a device's mutex.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// `device` reads like "cuda:0".
  virtual void observe(std::string_view device, const Event& event) = 0;
  /// Each includes those before it. Timing costs a few calls to the device for each operation.
  enum class Detail : std::uint8_t { totals, operations, calls, timing };
  [[nodiscard]] virtual Detail detail() const { return Detail::operations; }
  /// The program is exiting, and its queued work is done. This does not come after a fatal error.
  virtual void finish() {}
  /// The process is ending, for whatever reason, and the program's destructors have run.
  virtual void close() {}
  /// In a forked child, while it has one thread.
  virtual void after_fork() {}
};

/// Set by a frontend for the length of one call, to see the events of that call alone.
inline constinit thread_local Observer* call_observer = nullptr;

}  // namespace ferry
