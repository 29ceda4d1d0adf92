// Keeps warps level just after a barrier, as far as shared memory can tell.
//
// On a GPU, warps leave a barrier together. GCC relies on that: its first warp writes the next
// broadcast while the others may still be reading the last. Here warps take turns, so one that has
// left a barrier puts its first store to shared memory off until the others have come as far.
#pragma once

#include <cstdint>

#include "virtual-gpu/machine/lanes.hpp"

namespace virtual_gpu::machine {

/// Sets of warps are masks.
class LevelStart {
 public:
  void left_barrier(unsigned warp) {
    starting_ |= lane_bit(warp);
    steps_ = 0;
  }

  [[nodiscard]] bool must_put_off_stores(unsigned warp) const { return has_lane(starting_, warp); }
  /// Those that must not run yet. It never has all that could.
  [[nodiscard]] Mask held() const { return held_; }

  void put_store_off(unsigned warp) {
    held_ |= lane_bit(warp);
    stopped(warp);
  }
  /// At another barrier, or at its end.
  void stopped(unsigned warp) {
    starting_ &= ~lane_bit(warp);
    if (starting_ == 0) held_ = 0;
  }
  void ran(std::int64_t steps) {
    steps_ += steps;
    if (steps_ > most_steps) starting_ = held_ = 0;
  }

 private:
  /// The others may be waiting for the store, or never write there themselves.
  static constexpr std::int64_t most_steps = 100'000;

  Mask starting_ = 0;
  Mask held_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace virtual_gpu::machine
