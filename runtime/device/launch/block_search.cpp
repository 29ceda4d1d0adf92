#include "runtime/device/launch/block_search.hpp"

#include <algorithm>
#include <utility>

namespace ferry {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t step_factor = 4;
constexpr std::uint32_t farthest_down = step_factor * step_factor * step_factor * step_factor;
/// A rival can take `step_factor` times as long, so a long kernel first has to show that it runs
/// often.
constexpr auto long_kernel = 20ms;
constexpr std::uint32_t pause_for_long_kernels = 32;
/// A prime, so that the launches that are watched do not keep in step with the program's
/// cycles.
constexpr std::uint32_t longest_watch_interval = 61;
constexpr std::uint32_t most_restarts = 2;

}  // namespace

BlockSearch::Launch BlockSearch::next() {
  if (phase_ == Phase::done) return {best_, false};
  if (pause_ > 0) {
    --pause_;
    return {best_, false};
  }
  return {phase_ == Phase::time_rival ? rival() : best_, true};
}

/// The best itself if there is none in that direction.
std::uint32_t BlockSearch::rival() const {
  if (downwards_) return std::max({1U, best_ / step_factor, usual_ / farthest_down});
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(most_, std::uint64_t{best_} * step_factor));
}

void BlockSearch::report(std::chrono::nanoseconds time) {
  if (phase_ == Phase::watch) return watch(time);
  if (phase_ == Phase::time_rival) return judge_rival(time);
  best_time_ = rival_has_won_ ? std::min(best_time_, time) : time;
  phase_ = Phase::time_rival;
  if (time > long_kernel && best_ == usual_ && !rival_has_won_) pause_ = pause_for_long_kernels;
  if (rival() == best_) try_next_rival();
}

void BlockSearch::judge_rival(std::chrono::nanoseconds time) {
  phase_ = Phase::time_best;
  const bool wins = time < best_time_ * 19 / 20;
  if (!wins) return try_next_rival();
  if (!std::exchange(rival_has_won_, true)) return;
  rival_has_won_ = false;
  best_ = rival();
}

void BlockSearch::try_next_rival() {
  rival_has_won_ = false;
  if (downwards_ && best_ == usual_) {
    downwards_ = false;
    phase_ = Phase::time_best;
    return;
  }
  phase_ = best_ == usual_ ? Phase::done : Phase::watch;
  watch_interval_ = 1;
}

/// The choice was made for the work that the kernel had then.
void BlockSearch::watch(std::chrono::nanoseconds time) {
  if (time <= 2 * best_time_) {
    watch_interval_ = std::min((2 * watch_interval_) + 1, longest_watch_interval);
    pause_ = watch_interval_ - 1;
    return;
  }
  best_ = usual_;
  downwards_ = true;
  phase_ = restarts_++ < most_restarts ? Phase::time_best : Phase::done;
}

}  // namespace ferry
