// When a report saves what it has so far: after 1, 2, 4 and so on steps, which serves short runs,
// and about once a second. Guarded by its owner.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdint>

namespace ferry {

class Checkpoints {
 public:
  using Clock = std::chrono::steady_clock;

  /// Counts a step that has ended at `time`, and calls `save` if that is due.
  template <class Save>
  void after_step(Clock::time_point time, Save save) {
    if (!std::has_single_bit(++steps_) && time < next_) return;
    const Clock::time_point start = Clock::now();
    save();
    // A large report or a slow file system must not take more than a hundredth of the run.
    next_ =
        start + std::max<Clock::duration>(std::chrono::seconds(1), 100 * (Clock::now() - start));
  }

 private:
  std::uint64_t steps_ = 0;
  Clock::time_point next_;
};

}  // namespace ferry
