// A best-fit allocator with coalescing, over slabs that somebody else obtains. Its bookkeeping
// lives on the host, so the slabs may be device memory.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <array>
#include <functional>
#include <map>
#include "mapping/block.hpp"
#include "mapping/node_pool.hpp"
#include "mapping/splay_tree.hpp"

namespace ferry {

/// Which slabs may serve a large block. One that stays gets none but of its own size: the rest of a
/// larger one could be missed when memory runs short.
enum class Fit : std::uint8_t { exact, half };

/// Small and large blocks never share a slab, but for the reserve: a long-lived crumb would pin a
/// lot of memory.
class Zone {
 public:
  /// Blocks of up to `largest_small_block` bytes are small. With `page_bytes`, each large one is
  /// whole pages and has its slab to itself.
  explicit Zone(std::size_t largest_small_block, std::size_t page_bytes = 0)
      : largest_small_block_(largest_small_block), page_bytes_(page_bytes) {}

  [[nodiscard]] bool is_small(std::size_t bytes) const { return bytes <= largest_small_block_; }
  [[nodiscard]] std::size_t block_size(std::size_t bytes) const {
    return align_up(bytes, page_bytes_ == 0 || is_small(bytes) ? block_alignment : page_bytes_);
  }
  /// Whether memory of the size `room` may go to a block whole. Both are sizes of blocks.
  [[nodiscard]] bool suits(std::size_t room, std::size_t bytes, Fit fit) const {
    return room == bytes ||
           (fit == Fit::half && page_bytes_ == 0 && room > bytes && room / 2 <= bytes);
  }

  /// `block_bytes` is the size of a block that the slab is meant for.
  void add_slab(DeviceRange slab, std::size_t block_bytes, SlabId id = 0);
  /// A slab that serves blocks of any size before all others.
  void add_reserve(DeviceRange slab);
  /// Removes idle slabs, oldest first, until at most `keep_bytes` of them are left. The reserve
  /// goes only if that is 0.
  std::vector<DeviceRange> remove_idle_slabs(std::size_t keep_bytes);
  [[nodiscard]] std::vector<DeviceRange> slabs() const;
  /// Empty if no slab has the address. One copy must not span two, even if they are neighbours.
  [[nodiscard]] DeviceRange slab_at(DeviceAddress address) const;

  [[nodiscard]] bool is_idle(DeviceRange slab) const {
    return slabs_.at(slab.end()).first->is_idle_slab();
  }

  /// From now on `listener` is told of each slab that loses its last block.
  void on_idle(std::function<void(SlabId)> listener) { on_idle_ = std::move(listener); }

  /// Null if no slab has room.
  Block* allocate(std::size_t bytes, Fit fit = Fit::exact);
  /// The last tiny block and the last other small one stay as they are, as *spares*: a loop's next
  /// launch asks for their like.
  void free(Block& block);
  /// False if there were none.
  bool give_up_spares();

  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] std::size_t peak_used_bytes() const { return peak_used_bytes_; }
  /// In slabs that hold no block and no spare, the reserve apart.
  [[nodiscard]] std::size_t idle_bytes() const { return idle_bytes_; }

 private:
  static constexpr std::size_t largest_tiny_block = std::size_t{16} << 10U;

  enum class Serves : std::uint8_t { small, large, any };
  struct Segment : Block {
    bool is_free = true;
    Serves serves = Serves::small;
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
    std::uint64_t number;
  };

  static std::pair<std::size_t, DeviceAddress> size_key(const Segment& segment) {
    return {segment.size, segment.address};
  }
  using FreeTree = SplayTree<Segment, &Segment::by_size, size_key>;

  FreeTree& free_segments(Serves serves) { return free_[static_cast<std::size_t>(serves)]; }
  void add(DeviceRange slab, Serves serves, SlabId id);
  Segment* best_fit(Serves serves, std::size_t bytes);
  Segment* carve(std::size_t bytes, Fit fit);
  void absorb_next(Segment& segment);
  void join_free_space(Segment* segment);
  Segment*& spare_for(std::size_t bytes) { return spares_[bytes > largest_tiny_block ? 1 : 0]; }
  [[nodiscard]] static std::size_t idle_size(const Segment& segment) {
    return segment.is_idle_slab() && segment.serves != Serves::any ? segment.size : 0;
  }

  std::size_t largest_small_block_;
  std::size_t page_bytes_;
  NodePool<Segment> segments_;
  std::array<FreeTree, 3> free_;
  std::array<Segment*, 2> spares_{};
  /// By their ends.
  std::map<DeviceAddress, Slab> slabs_;
  std::function<void(SlabId)> on_idle_;
  std::uint64_t slabs_added_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t peak_used_bytes_ = 0;
};

}  // namespace ferry
