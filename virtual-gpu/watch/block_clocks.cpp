#include "virtual-gpu/watch/block_clocks.hpp"

#include <algorithm>
#include <utility>

namespace virtual_gpu::watch {

/// Returns a time that is later than all the warp's accesses.
Time BlockClocks::tick(WarpClock& own) {
  return std::exchange(own.has_accessed, false) ? ++own.now : own.now;
}

void BlockClocks::order_lanes(WarpClock& own, Mask lanes) {
  own.some_lanes_until = tick(own);
  if (lanes == machine::all_lanes) {
    own.lanes_until = own.now;
    own.lanes_have_accessed = false;
    own.lanes.reset();
    return;
  }
  if (!own.lanes) own.lanes = std::make_unique<std::array<LaneTimes, machine::warp_size>>();
  LaneTimes joined{};
  machine::for_each_bit(lanes, [&](unsigned lane) {
    std::ranges::transform(joined, (*own.lanes)[lane], joined.begin(), std::ranges::max);
    joined[lane] = own.now;
  });
  machine::for_each_bit(lanes, [&](unsigned lane) { (*own.lanes)[lane] = joined; });
}

void BlockClocks::join(Clock& clock, const Clock& other) const {
  for (std::size_t warp = 0; warp < warps_.size(); ++warp)
    clock.warps[warp] = std::max(clock.warps[warp], other.warps[warp]);
  clock.heard.join(other.heard);
}

void BlockClocks::release(unsigned warp, Clock& clock) {
  WarpClock& own = warps_[warp];
  meet(warp, machine::all_lanes);
  own.known.warps[warp] = tick(own);
  join(clock, own.known);
}

void BlockClocks::acquire(unsigned warp, const Clock& clock) { join(warps_[warp].known, clock); }

void BlockClocks::signal(unsigned warp, Mask lanes, Channels channels, Signals::Reach reach) {
  WarpClock& own = warps_[warp];
  signals_.announce(channels, own.known.heard.channels, reach);
  for (unsigned other = 0; other < warps_.size(); ++other) {
    const Time until = other == warp ? own.some_lanes_until : own.known.warps[other];
    const bool is_needed = until > 1 && (other != warp || lanes != machine::all_lanes);
    if (is_needed) signals_.publish(block_, other, {channels, machine::all_lanes, until});
  }
  if (tick(own) > 1) signals_.publish(block_, warp, {channels, lanes, own.now});
}

bool BlockClocks::has_heard_of(const Event& old, unsigned old_lane, unsigned warp) const {
  const std::lock_guard lock(signals_.mutex);
  return signals_.covers(warps_[warp].known.heard, old.block, old.warp, old_lane, old.time);
}

}  // namespace virtual_gpu::watch
