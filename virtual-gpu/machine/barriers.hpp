// A block's barriers. They count whole warps, and do not wait for those that have ended.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "virtual-gpu/machine/lanes.hpp"

namespace virtual_gpu::machine {

constexpr unsigned barrier_count = 16;

/// Of the threads that came to a barrier.
struct Tally {
  unsigned threads = 0;
  unsigned ayes = 0;
};

/// A warp, all of whose threads have come to one barrier.
struct Arrival {
  unsigned barrier = 0;
  /// 0 for the whole block.
  unsigned expected_threads = 0;
  bool waits = false;
  Tally tally;
};

/// Sets of warps are masks, as sets of lanes are.
class Barriers {
 public:
  void arrive(unsigned warp, const Arrival& arrival) {
    State& barrier = barriers_.at(arrival.barrier);
    in_use_ |= lane_bit(arrival.barrier);
    barrier.arrived |= lane_bit(warp);
    barrier.waiting |= arrival.waits ? lane_bit(warp) : 0;
    barrier.arrived_threads += warp_size;
    barrier.expected_threads = arrival.expected_threads;
    barrier.tally.threads += arrival.tally.threads;
    barrier.tally.ayes += arrival.tally.ayes;
  }

  /// Calls `release(warp, tally)` for each warp that need not wait any longer.
  template <class Release>
  void open(Mask live_warps, Release release) {
    for_each_bit(in_use_, [&](unsigned index) {
      State& barrier = barriers_[index];
      const bool is_full =
          barrier.expected_threads != 0 && barrier.arrived_threads >= barrier.expected_threads;
      if (!is_full && (live_warps & ~barrier.arrived) != 0) return;
      const State opened = std::exchange(barrier, {});
      in_use_ &= ~lane_bit(index);
      for_each_bit(opened.waiting, [&](unsigned warp) { release(warp, opened.tally); });
    });
  }

 private:
  struct State {
    Mask arrived = 0;
    Mask waiting = 0;
    unsigned arrived_threads = 0;
    unsigned expected_threads = 0;
    Tally tally;
  };

  std::array<State, barrier_count> barriers_{};
  Mask in_use_ = 0;
};

}  // namespace virtual_gpu::machine
