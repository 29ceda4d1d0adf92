#include "runtime/memory/zone.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace ferry {

void Zone::add(DeviceRange slab, Serves serves, SlabId id) {
  Segment& segment = segments_.make({});
  segment.address = slab.begin;
  segment.size = slab.size;
  segment.slab = id;
  segment.serves = serves;
  slabs_.emplace(slab.end(), Slab{slab, &segment, slabs_added_++});
  free_segments(serves).insert(segment);
  idle_bytes_ += idle_size(segment);
}

void Zone::add_slab(DeviceRange slab, std::size_t block_bytes, SlabId id) {
  add(slab, is_small(block_bytes) ? Serves::small : Serves::large, id);
}

void Zone::add_reserve(DeviceRange slab) { add(slab, Serves::any, 0); }

std::vector<DeviceRange> Zone::remove_idle_slabs(std::size_t keep_bytes) {
  give_up_spares();
  if (keep_bytes > 0 && idle_bytes_ <= keep_bytes) return {};
  std::vector<Slab> idle;
  for (const auto& [end, slab] : slabs_) {
    if (slab.first->is_idle_slab() && (keep_bytes == 0 || slab.first->serves != Serves::any))
      idle.push_back(slab);
  }
  std::ranges::sort(idle, {}, &Slab::number);

  std::vector<DeviceRange> removed;
  for (const Slab& slab : idle) {
    if (keep_bytes > 0 && idle_bytes_ <= keep_bytes) break;
    idle_bytes_ -= idle_size(*slab.first);
    removed.push_back(slab.range);
    slabs_.erase(slab.range.end());
    free_segments(slab.first->serves).erase(*slab.first);
    segments_.recycle(*slab.first);
  }
  return removed;
}

std::vector<DeviceRange> Zone::slabs() const {
  std::vector<DeviceRange> ranges;
  ranges.reserve(slabs_.size());
  for (const auto& [end, slab] : slabs_) ranges.push_back(slab.range);
  return ranges;
}

DeviceRange Zone::slab_at(DeviceAddress address) const {
  const auto found = slabs_.upper_bound(address);
  return found != slabs_.end() && found->second.range.contains(address) ? found->second.range
                                                                        : DeviceRange{};
}

Zone::Segment* Zone::best_fit(Serves serves, std::size_t bytes) {
  return free_segments(serves).first_not(
      [bytes](const Segment& free) { return free.size < bytes; });
}

Zone::Segment* Zone::carve(std::size_t bytes, Fit fit) {
  Segment* segment = best_fit(Serves::any, bytes);
  if (segment == nullptr)
    segment = best_fit(is_small(bytes) ? Serves::small : Serves::large, bytes);
  if (segment == nullptr) return nullptr;
  if (segment->serves == Serves::large &&
      !(segment->is_idle_slab() ? suits(segment->size, bytes, fit) : fit == Fit::half))
    return nullptr;

  FreeTree& tree = free_segments(segment->serves);
  tree.erase(*segment);
  idle_bytes_ -= idle_size(*segment);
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
  return segment;
}

Block* Zone::allocate(std::size_t bytes, Fit fit) {
  bytes = block_size(bytes);
  Segment*& spare = spare_for(bytes);
  Segment* segment =
      spare != nullptr && spare->size == bytes ? std::exchange(spare, nullptr) : carve(bytes, fit);
  if (segment == nullptr && give_up_spares()) segment = carve(bytes, fit);
  if (segment == nullptr) return nullptr;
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
  assert(!segment->is_free && segment != spare_for(segment->size));
  used_bytes_ -= segment->size;
  // Whoever listens for idle slabs must hear of them at once.
  if (is_small(segment->size) && !on_idle_) std::swap(segment, spare_for(segment->size));
  if (segment != nullptr) join_free_space(segment);
}

bool Zone::give_up_spares() {
  bool had_any = false;
  for (Segment*& spare : spares_) {
    had_any |= spare != nullptr;
    if (spare != nullptr) join_free_space(std::exchange(spare, nullptr));
  }
  return had_any;
}

void Zone::join_free_space(Segment* segment) {
  FreeTree& tree = free_segments(segment->serves);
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
  idle_bytes_ += idle_size(*segment);
  if (on_idle_ && segment->is_idle_slab()) on_idle_(segment->slab);
}

}  // namespace ferry
