// What each thread of one block knows to have happened before it: a vector clock over the block's
// warps, times for the lanes of its own warp, and what it has heard from other blocks.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "virtual-gpu/watch/shadow.hpp"
#include "virtual-gpu/watch/signals.hpp"

namespace virtual_gpu::watch {

struct Clock {
  /// Each warp's accesses before that time are known.
  std::array<Time, machine::warp_size> warps{};
  Heard heard{};
};

class BlockClocks {
 public:
  BlockClocks(std::uint32_t block, unsigned warps, Signals& signals)
      : block_(block), signals_(signals), warps_(warps) {}

  /// The time of an access that is being made.
  Time stamp(unsigned warp, bool is_whole_warp) {
    WarpClock& own = warps_[warp];
    if (is_whole_warp) meet(warp, machine::all_lanes);
    // A lane's signal also covers what its whole warp did before.
    if (std::exchange(own.was_whole, is_whole_warp) && !is_whole_warp)
      order_lanes(own, machine::all_lanes);
    own.has_accessed = true;
    own.lanes_have_accessed |= !is_whole_warp;
    return own.now;
  }

  void meet(unsigned warp, Mask lanes) {
    if (warps_[warp].lanes_have_accessed) order_lanes(warps_[warp], lanes);
  }
  /// Through a barrier, or something else that only this block's whole warps use.
  void release(unsigned warp, Clock& clock);
  void acquire(unsigned warp, const Clock& clock);
  /// To any block. Call it with the signals' mutex held.
  void signal(unsigned warp, Mask lanes, Channels channels, Signals::Reach reach);
  /// What one lane hears counts for its warp.
  void hear(unsigned warp, const Heard& heard) { warps_[warp].known.heard.join(heard); }

  /// Whether `old` came before `next`, an access that is being made, without the help of signals.
  [[nodiscard]] bool is_before(const Event& old, unsigned old_lane, const Event& next,
                               unsigned lane) const {
    if (old.block != block_) return false;
    const WarpClock& own = warps_[next.warp];
    if (old.warp != next.warp) return old.time < own.known.warps[old.warp];
    return old_lane == lane || old.is_whole_warp || old.time < own.lanes_until ||
           (own.lanes && old.time < (*own.lanes)[lane][old_lane]);
  }
  /// If not, `is_before` asks no more of two lanes than whether they are the same.
  [[nodiscard]] bool tells_lanes_apart(unsigned warp) const {
    return warps_[warp].lanes != nullptr;
  }
  [[nodiscard]] bool has_heard(unsigned warp) const {
    return warps_[warp].known.heard.channels != 0;
  }
  [[nodiscard]] bool has_heard_of(const Event& old, unsigned old_lane, unsigned warp) const;

 private:
  using LaneTimes = std::array<Time, machine::warp_size>;
  struct WarpClock {
    Clock known;
    Time now = 1;
    /// Every lane knows every other's accesses before this.
    Time lanes_until = 0;
    /// What each lane knows beyond that, once only some have met; and when they last did.
    std::unique_ptr<std::array<LaneTimes, machine::warp_size>> lanes;
    Time some_lanes_until = 0;
    /// At the present time, and since all lanes met.
    bool has_accessed = false;
    bool lanes_have_accessed = false;
    bool was_whole = false;
  };

  static Time tick(WarpClock& own);
  [[gnu::noinline]] static void order_lanes(WarpClock& own, Mask lanes);
  void join(Clock& clock, const Clock& other) const;

  std::uint32_t block_;
  Signals& signals_;
  std::vector<WarpClock> warps_;
};

}  // namespace virtual_gpu::watch
