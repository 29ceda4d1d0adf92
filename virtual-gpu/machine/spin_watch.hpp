// Notices that a warp's running lanes only wait for another thread.
//
// The earliest lanes of a warp run first, so that the others wait for them where their paths join.
// But lanes that spin on a lock are earlier than the lane that holds it. Later lanes therefore get
// a turn too, though only when it is needed: GCC's code goes wrong if lanes drift apart.
#pragma once

#include <cstdint>

namespace virtual_gpu::machine {

class SpinWatch {
 public:
  /// A lane has looked at memory and changed nothing. True if it is time for another warp.
  bool polled(std::uint64_t seen) {
    idle_polls_ = seen == last_seen_ ? idle_polls_ + 1 : 1;
    last_seen_ = seen;
    return idle_polls_ % polls_per_turn == 0;
  }
  bool paused() { return polled(last_seen_); }
  void wrote() { idle_polls_ = attempts_ = 0; }

  void end_turn(std::int64_t steps, bool is_divergent) {
    divergent_steps_ = is_divergent ? divergent_steps_ + steps : 0;
    is_stuck_ = is_divergent && (idle_polls_ >= most_polls || divergent_steps_ > most_steps);
    if (!is_stuck_) return;
    idle_polls_ = 0;
    divergent_steps_ = 0;
    ++attempts_;
  }

  /// How many groups of lanes to pass over in the next turn.
  [[nodiscard]] unsigned groups_to_skip() const { return is_stuck_ ? attempts_ : 0; }

 private:
  static constexpr unsigned polls_per_turn = 32;
  static constexpr unsigned most_polls = 16 * polls_per_turn;
  /// GCC waits with plain loads, which look like work.
  static constexpr std::int64_t most_steps = 20'000'000;

  std::uint64_t last_seen_ = 0;
  unsigned idle_polls_ = 0;
  unsigned attempts_ = 0;
  std::int64_t divergent_steps_ = 0;
  bool is_stuck_ = false;
};

}  // namespace virtual_gpu::machine
