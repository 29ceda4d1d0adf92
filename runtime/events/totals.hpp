// What a device has done since it was opened.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/text.hpp"

namespace ferry {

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

}  // namespace ferry
