// A best-fit allocator with coalescing, over slabs that somebody else obtains. Its bookkeeping
// lives on the host, so the slabs may be device memory.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <map>
#include "mapping/block.hpp"
#include "mapping/node_pool.hpp"
#include "mapping/splay_tree.hpp"

namespace ferry {

/// Small and large blocks never share a slab, and an idle large slab is not split for less than
/// half of it: either would let a long-lived crumb pin a lot of memory.
class Zone {
 public:
  /// Blocks of up to `largest_small_block` bytes are small.
  explicit Zone(std::size_t largest_small_block) : largest_small_block_(largest_small_block) {}

  [[nodiscard]] bool is_small(std::size_t bytes) const { return bytes <= largest_small_block_; }

  /// `block_bytes` is the size of a block that the slab is meant for.
  void add_slab(DeviceRange slab, std::size_t block_bytes);
  /// Removes idle slabs, oldest first, until at most `keep_bytes` of them are left.
  std::vector<DeviceRange> remove_idle_slabs(std::size_t keep_bytes);
  [[nodiscard]] std::vector<DeviceRange> slabs() const;
  /// Empty if no slab has the address. One copy must not span two, even if they are neighbours.
  [[nodiscard]] DeviceRange slab_at(DeviceAddress address) const;

  /// Null if no slab has room.
  Block* allocate(std::size_t bytes);
  void free(Block& block);

  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] std::size_t peak_used_bytes() const { return peak_used_bytes_; }

 private:
  struct Segment : Block {
    bool is_free = true;
    bool small = false;
    /// Its neighbours in the slab.
    Segment* previous = nullptr;
    Segment* next = nullptr;
    SplayLinks<Segment> by_size{};

    [[nodiscard]] bool is_idle_slab() const {
      return is_free && previous == nullptr && next == nullptr;
    }
  };
  struct Slab {
    DeviceRange range;
    Segment* first;
  };

  static std::pair<std::size_t, DeviceAddress> size_key(const Segment& segment) {
    return {segment.size, segment.address};
  }
  using FreeTree = SplayTree<Segment, &Segment::by_size, size_key>;

  FreeTree& free_segments(bool small) { return small ? free_small_ : free_large_; }
  void absorb_next(Segment& segment);

  std::size_t largest_small_block_;
  NodePool<Segment> segments_;
  FreeTree free_small_;
  FreeTree free_large_;
  std::vector<Slab> slabs_;
  std::map<DeviceAddress, DeviceRange> slabs_by_end_;
  std::size_t used_bytes_ = 0;
  std::size_t peak_used_bytes_ = 0;
};

}  // namespace ferry
