#include "runtime/memory/zone.hpp"

#include <algorithm>

namespace ferry {

void Zone::add_slab(DeviceRange slab, std::size_t block_bytes) {
  Segment& segment = segments_.make({});
  segment.address = slab.begin;
  segment.size = slab.size;
  segment.small = is_small(block_bytes);
  slabs_.push_back({slab, &segment});
  slabs_by_end_.emplace(slab.end(), slab);
  free_segments(segment.small).insert(segment);
}

std::vector<DeviceRange> Zone::remove_idle_slabs(std::size_t keep_bytes) {
  std::size_t idle_bytes = 0;
  for (const Slab& slab : slabs_) idle_bytes += slab.first->is_idle_slab() ? slab.range.size : 0;

  std::vector<DeviceRange> removed;
  std::erase_if(slabs_, [&](const Slab& slab) {
    if (idle_bytes <= keep_bytes || !slab.first->is_idle_slab()) return false;
    idle_bytes -= slab.range.size;
    removed.push_back(slab.range);
    slabs_by_end_.erase(slab.range.end());
    free_segments(slab.first->small).erase(*slab.first);
    segments_.recycle(*slab.first);
    return true;
  });
  return removed;
}

std::vector<DeviceRange> Zone::slabs() const {
  std::vector<DeviceRange> ranges;
  ranges.reserve(slabs_.size());
  for (const Slab& slab : slabs_) ranges.push_back(slab.range);
  return ranges;
}

DeviceRange Zone::slab_at(DeviceAddress address) const {
  const auto found = slabs_by_end_.upper_bound(address);
  return found != slabs_by_end_.end() && found->second.contains(address) ? found->second
                                                                         : DeviceRange{};
}

Block* Zone::allocate(std::size_t bytes) {
  bytes = align_up(bytes, block_alignment);
  FreeTree& tree = free_segments(is_small(bytes));
  Segment* segment = tree.first_not([bytes](const Segment& free) { return free.size < bytes; });
  if (segment == nullptr) return nullptr;
  if (!segment->small && segment->is_idle_slab() && bytes < segment->size / 2) return nullptr;

  tree.erase(*segment);
  if (segment->size > bytes) {
    Segment& rest = segments_.make(*segment);
    rest.address = segment->address + bytes;
    rest.size = segment->size - bytes;
    rest.previous = segment;
    if (rest.next != nullptr) rest.next->previous = &rest;
    segment->next = &rest;
    segment->size = bytes;
    tree.insert(rest);
  }
  segment->is_free = false;
  segment->users = 0;
  segment->shared = false;
  used_bytes_ += bytes;
  peak_used_bytes_ = std::max(peak_used_bytes_, used_bytes_);
  return segment;
}

void Zone::absorb_next(Segment& segment) {
  Segment& next = *segment.next;
  segment.size += next.size;
  segment.next = next.next;
  if (next.next != nullptr) next.next->previous = &segment;
  segments_.recycle(next);
}

void Zone::free(Block& block) {
  auto* segment = static_cast<Segment*>(&block);
  FreeTree& tree = free_segments(segment->small);
  used_bytes_ -= segment->size;
  if (segment->next != nullptr && segment->next->is_free) {
    tree.erase(*segment->next);
    absorb_next(*segment);
  }
  if (segment->previous != nullptr && segment->previous->is_free) {
    segment = segment->previous;
    tree.erase(*segment);
    absorb_next(*segment);
  }
  segment->is_free = true;
  tree.insert(*segment);
}

}  // namespace ferry
