#include "runtime/device/device_state.hpp"

#include <unistd.h>
#include <algorithm>
#include <numeric>

namespace ferry {
namespace {

/// How much released memory the host may leave behind it, as it runs ahead of the queues. On a GPU
/// that must cover the soft stacks of several queues, or GCC's `nowait` kernels would take turns.
std::size_t most_deferred_bytes(const Backend& backend) {
  constexpr std::size_t usual = std::size_t{1} << 30U;
  return backend.is_discrete() ? std::max(usual, backend.info().memory_bytes / 4) : usual;
}
constexpr std::size_t idle_bytes_always_kept = std::size_t{64} << 20U;

std::size_t host_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

}  // namespace

/// Returns whether any released block became free.
bool RoomMaker::reclaim(Lock& lock) {
  const Arena& arena = state_.memory.arena();
  const std::size_t deferred = arena.deferred_bytes();
  if (deferred == 0) return false;
  state_.timeline.poll(lock, Timeline::Among::all);
  if (arena.deferred_bytes() >
      std::min(most_deferred_bytes(state_.backend), state_.memory.limit() / 4)) {
    state_.timeline.wait(lock, Timeline::Among::numbered);
  }
  return arena.deferred_bytes() < deferred;
}

/// Waits for all work, and next time gives all idle memory back. False once both have been tried.
bool RoomMaker::drain(Lock& lock) {
  if (!std::exchange(drained_, true)) {
    state_.timeline.release_kept_tables(own_);
    state_.timeline.wait_until_planned_is_done(lock);
    return true;
  }
  state_.memory.trim(lock, 0);
  return !std::exchange(trimmed_, true);
}

bool RoomMaker::make_room(Lock& lock, std::span<const std::size_t> sizes) {
  Pool& pool = state_.memory;
  Pager* pager = state_.pager.get();
  const std::size_t capacity = pager != nullptr
                                   ? host_memory_bytes()
                                   : std::min(pool.limit(), state_.backend.info().memory_bytes);
  if (std::ranges::any_of(sizes, [capacity](std::size_t size) { return size > capacity; })) {
    return false;
  }
  if (pager != nullptr && !turn_) turn_.emplace(*pager, lock);
  if (!reclaimed_) {
    reclaimed_ = true;
    // Sizes that keep changing would otherwise leave a slab each behind.
    pool.trim(lock, std::max(idle_bytes_always_kept,
                             std::min(pool.limit(), 2 * pool.arena().zone().peak_used_bytes())));
    if (reclaim(lock)) return true;
  }
  const bool would_start_evicting =
      pager != nullptr && !pager->is_tracking() &&
      !pager->has_room(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
  if (would_start_evicting && !trimmed_) return drain(lock);
  return pool.grow(lock, sizes) || drain(lock);
}

bool RoomMaker::make_resident(Lock& lock, std::span<const Reached> reach) {
  if (turn_) return state_.pager->make_resident(lock, reach);
  // Things may change while this thread waits, so it asks the planner again first.
  turn_.emplace(*state_.pager, lock);
  return true;
}

void DeviceState::trim(Lock& lock, std::size_t keep_bytes) {
  std::optional<Pager::Turn> turn;
  if (pager != nullptr) turn.emplace(*pager, lock);
  memory.trim(lock, keep_bytes);
}

}  // namespace ferry
