#include "runtime/memory/write_buffer.hpp"

#include <cstring>

namespace ferry {

bool WriteBuffer::overlaps(DeviceRange range) const {
  const auto first = extents_.upper_bound(range.begin);
  return first != extents_.end() && first->second.range.overlaps(range);
}

std::span<std::byte> WriteBuffer::claim(DeviceRange range) {
  const auto first = extents_.upper_bound(range.begin);
  if (first != extents_.end() && first->second.range.contains(range)) {
    const auto& [held, offset] = first->second;
    return {&bytes_[offset + (range.begin - held.begin)], range.size};
  }

  Extent merged{range, bytes_.size()};
  auto last = first;
  for (; last != extents_.end() && last->second.range.overlaps(range); ++last) {
    merged.range = merged.range.hull(last->second.range);
  }
  bytes_.resize(merged.offset + merged.range.size);
  const auto place_of = [&](DeviceRange part) {
    return &bytes_[merged.offset + (part.begin - merged.range.begin)];
  };
  for (auto old = first; old != last; ++old) {
    std::memcpy(place_of(old->second.range), &bytes_[old->second.offset], old->second.range.size);
  }
  extents_.emplace_hint(extents_.erase(first, last), merged.range.end(), merged);
  return {place_of(range), range.size};
}

void WriteBuffer::discard(DeviceRange block) {
  extents_.erase(extents_.upper_bound(block.begin), extents_.upper_bound(block.end()));
  if (empty()) clear();
}

void WriteBuffer::clear() {
  extents_.clear();
  bytes_.clear();
}

}  // namespace ferry
