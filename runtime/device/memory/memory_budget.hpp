// What the settings come to on one device.
#pragma once

#include <cstdint>

#include "runtime/device/backend/backend.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry {

struct MemoryBudget {
  /// Throws if the device cannot do what the settings ask.
  static MemoryBudget of(const Backend& backend, const Settings& settings);

  std::uint64_t limit = address_space_bytes;
  std::uint64_t reserve = 0;
  /// What memory is evicted in multiples of; 0 if it never is.
  std::size_t page_bytes = 0;
};

}  // namespace ferry
