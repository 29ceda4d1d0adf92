#include "runtime/device/device_state.hpp"

#include <algorithm>

namespace ferry {
namespace {

/// How much released memory the host may leave behind it, as it runs ahead of the queues. On a GPU
/// that must cover the soft stacks of several queues, or GCC's `nowait` kernels would take turns.
std::size_t most_deferred_bytes(const Backend& backend) {
  constexpr std::size_t usual = std::size_t{1} << 30U;
  return backend.is_discrete() ? std::max(usual, backend.info().memory_bytes / 4) : usual;
}
constexpr std::size_t idle_bytes_always_kept = std::size_t{64} << 20U;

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

bool RoomMaker::make_room(Lock& lock, std::span<const std::size_t> sizes) {
  Pool& pool = state_.memory;
  const std::size_t capacity = std::min(pool.limit(), state_.backend.info().memory_bytes);
  if (std::ranges::any_of(sizes, [capacity](std::size_t size) { return size > capacity; })) {
    return false;
  }
  if (!reclaimed_) {
    reclaimed_ = true;
    // Sizes that keep changing would otherwise leave a slab each behind.
    pool.trim(lock, std::max(idle_bytes_always_kept, 2 * pool.arena().zone().peak_used_bytes()));
    if (reclaim(lock)) return true;
  }
  if (pool.grow(lock, sizes)) return true;

  const bool first_failure = !drained_;
  drained_ = true;
  if (first_failure) {
    state_.timeline.release_kept_tables(own_);
    state_.timeline.wait_until_planned_is_done(lock);
  }
  pool.trim(lock, 0);
  return first_failure;
}

}  // namespace ferry
