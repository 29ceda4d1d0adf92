// Small writes to device memory that have not been sent yet, kept so that neighbours travel as one
// copy. Pure bookkeeping: whoever has it must send it before anything can read that memory.
#pragma once

#include <cstddef>
#include <map>
#include <memory_resource>
#include <span>
#include <vector>

#include "mapping/address.hpp"

namespace ferry {

class WriteBuffer {
 public:
  static constexpr std::size_t capacity = std::size_t{8} << 20U;

  [[nodiscard]] bool empty() const { return extents_.empty(); }
  [[nodiscard]] std::size_t room() const { return capacity - std::min(capacity, bytes_.size()); }
  [[nodiscard]] bool overlaps(DeviceRange range) const;

  /// Where the range's new bytes go, valid until the next call. What was held for it stays there,
  /// and the rest is zero.
  std::span<std::byte> claim(DeviceRange range);
  /// Forgets the writes to a block that has been released.
  void discard(DeviceRange block);
  void clear();

  /// Calls `visit(address, bytes)` for each extent, in the order of their addresses.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [end, extent] : extents_) {
      visit(extent.range.begin, std::span(bytes_).subspan(extent.offset, extent.range.size));
    }
  }

 private:
  struct Extent {
    DeviceRange range;
    std::size_t offset;
  };

  std::pmr::unsynchronized_pool_resource nodes_;
  /// By their ends. They do not overlap.
  std::pmr::map<DeviceAddress, Extent> extents_{&nodes_};
  std::vector<std::byte> bytes_;
};

}  // namespace ferry
