// What a device tells an observer, as it hands work to its plugin.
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
    /// The program's data; not argument blocks or pointers.
    upload,
    download,
    device_copy,
    launch,
  };
  Kind kind;
  /// The device's or the kernel's.
  std::string_view name{};
  std::uint64_t bytes = 0;
  HostAddress host = 0;
  DeviceAddress device{};
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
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
  virtual void finish() = 0;
};

}  // namespace ferry
