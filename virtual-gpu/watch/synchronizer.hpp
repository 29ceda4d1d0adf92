// The order that one block's atomics and locks make.
//
// A verdict must not depend on who came first. So an atomic orders only a thread that acts on what
// it has read: a sum does not. And a lock only excludes: the next holder is ordered after the last
// one if it acts on something that a holder wrote.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "virtual-gpu/watch/block_clocks.hpp"
#include "virtual-gpu/watch/block_memory.hpp"

namespace virtual_gpu::watch {

class Synchronizer {
 public:
  Synchronizer(Signals& signals, BlockClocks& clocks, BlockMemory& memory, unsigned warps)
      : signals_(signals), clocks_(clocks), memory_(memory), warps_(warps) {}

  /// Carries out an atomic access, or a store that unlocks. `threads` are those in watched memory.
  [[gnu::noinline]] void carry_out(const Operation& operation, Mask threads);
  /// Carries out one of libgomp's, which is for the whole warp.
  void carry_out_in_team(machine::Core& core, const ptx::Instruction& instruction,
                         const Probe& probe, Mask lanes);
  /// The threads have read a signal with a plain load.
  [[gnu::noinline]] void read_signal(const Operation& operation, Mask threads);

  /// Comes before any access of the lanes that is not an attempt at a lock.
  void settle(unsigned warp, Mask lanes) {
    if ((warps_[warp].refused & lanes) != 0) hear_overheard(warp);
  }
  void arrive(unsigned warp, Clock& barrier);

  [[nodiscard]] bool holds_locks(unsigned warp) const { return !warps_[warp].held.empty(); }
  [[nodiscard]] bool is_at_rest(unsigned warp) const {
    return !holds_locks(warp) && warps_[warp].refused == 0;
  }
  [[nodiscard]] Locks locks_of(unsigned warp, unsigned lane) const;
  /// The threads that write to a lock that they hold.
  [[nodiscard]] Mask unlockers(const Operation& operation) const;

 private:
  struct Held {
    std::uint64_t address;
    Mask lanes;
    Locks lock;
    /// It was held through a barrier, so others can know that they will come second.
    bool is_signal = false;
  };
  struct WarpLocks {
    std::vector<Held> held;
    /// Lanes that found a lock taken, and what they learn from that unless they try again.
    Mask refused = 0;
    Heard overheard;
  };

  [[gnu::noinline]] void hear_overheard(unsigned warp);
  void unlock(const Operation& operation, Mask threads);
  void conclude_attempts(const Operation& operation, Mask threads);

  Signals& signals_;
  BlockClocks& clocks_;
  BlockMemory& memory_;
  std::vector<WarpLocks> warps_;
  /// By the addresses of libgomp's counters and locks. The channels spare most loads the look-up.
  std::unordered_map<std::uint64_t, Clock> team_clocks_;
  Channels team_channels_ = 0;
};

}  // namespace virtual_gpu::watch
