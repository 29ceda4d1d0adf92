// What a device tells observers, as it hands work to its plugin.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "mapping/address.hpp"

namespace ferry {

struct Event {
  enum class Kind : std::uint8_t {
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

    // The rest come twice: before the work is handed over, and after.
    /// What a compute construct does before its launch, and after.
    entry,
    exit,
    /// The program's data; not argument blocks or pointers.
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
  /// The program is exiting.
  virtual void finish() {}
};

/// Set by a frontend for the length of one call, to see the events of that call alone.
inline constinit thread_local Observer* call_observer = nullptr;

}  // namespace ferry
