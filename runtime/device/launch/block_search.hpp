// Finds how many blocks a kernel runs fastest with, from the times of the program's own launches.
// Too many cost microseconds in a tiny loop and milliseconds in one of GCC's reductions, where all
// blocks contend for one word; too few leave the GPU idle. GCC passes no trip count, and mapped
// sizes say little about work, so the first launch always fills the device.
#pragma once

#include <chrono>
#include <cstdint>

namespace ferry {

class BlockSearch {
 public:
  struct Launch {
    std::uint32_t blocks;
    /// If so, `report` must come before the next call of `next`.
    bool timed;
  };

  BlockSearch(std::uint32_t usual, std::uint32_t most) : usual_(usual), most_(most), best_(usual) {}

  Launch next();
  void report(std::chrono::nanoseconds time);
  /// For launches while a time is outstanding.
  [[nodiscard]] std::uint32_t best() const { return best_; }

 private:
  enum class Phase : std::uint8_t { time_best, time_rival, watch, done };

  [[nodiscard]] std::uint32_t rival() const;
  void judge_rival(std::chrono::nanoseconds time);
  void try_next_rival();
  void watch(std::chrono::nanoseconds time);

  std::uint32_t usual_;
  std::uint32_t most_;
  std::uint32_t best_;
  Phase phase_ = Phase::time_best;
  bool downwards_ = true;
  /// A rival must win twice, since the work may differ from one launch to the next.
  bool rival_has_won_ = false;
  std::chrono::nanoseconds best_time_{};
  /// Launches before the next timed one. The very first also loads the kernel.
  std::uint32_t pause_ = 1;
  std::uint32_t watch_interval_ = 0;
  std::uint32_t restarts_ = 0;
};

}  // namespace ferry
