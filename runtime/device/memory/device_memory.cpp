#include "runtime/device/memory/device_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/base/on_exit.hpp"

namespace ferry {
namespace {

constexpr std::size_t idle_bytes_always_kept = std::size_t{64} << 20U;

std::size_t host_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

}  // namespace

/// Returns whether any released block became free.
bool DeviceMemory::RoomMaker::reclaim(Lock& lock) {
  const Arena& arena = memory_.pool_.arena();
  const std::size_t deferred = arena.deferred_bytes();
  if (deferred == 0) return false;
  memory_.timeline_.poll(lock, Timeline::Among::all);
  if (arena.deferred_bytes() >
      std::min(memory_.policy_.most_deferred_bytes, memory_.pool_.limit() / 4))
    memory_.timeline_.wait(lock, Timeline::Among::numbered);
  return arena.deferred_bytes() < deferred;
}

/// Waits for all work, and next time gives all idle memory back. False once both have been tried.
bool DeviceMemory::RoomMaker::drain(Lock& lock) {
  if (!std::exchange(drained_, true)) {
    memory_.kept_tables_.release_all(own_);
    memory_.timeline_.wait_until_planned_is_done(lock);
    return true;
  }
  memory_.pool_.trim(lock, 0);
  return !std::exchange(trimmed_, true);
}

bool DeviceMemory::RoomMaker::make_room(Lock& lock, std::span<const std::size_t> sizes) {
  Pool& pool = memory_.pool_;
  Pager* pager = memory_.pager();
  const std::size_t capacity = pager != nullptr ? host_memory_bytes() : memory_.capacity();
  if (std::ranges::any_of(sizes, [capacity](std::size_t size) { return size > capacity; }))
    return false;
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

bool DeviceMemory::RoomMaker::make_resident(Lock& lock, std::span<const Reached> reach) {
  if (turn_) return memory_.pager_->make_resident(lock, reach);
  // Things may change while this thread waits, so it asks the planner again first.
  turn_.emplace(*memory_.pager_, lock);
  return true;
}

DeviceMemory::DeviceMemory(const Backend& backend, const Policy& policy, Pool& pool,
                           Timeline& timeline, std::unique_ptr<Pager> pager)
    : backend_(backend),
      policy_(policy),
      pool_(pool),
      timeline_(timeline),
      kept_tables_(policy, timeline),
      pager_(std::move(pager)),
      most_idle_bytes_(backend.info().memory_bytes / 8) {}

bool DeviceMemory::is_evicted(const Mapping& mapping) const {
  return pager_ != nullptr && mapping.block != nullptr && !pager_->is_resident(mapping.block->slab);
}

std::uint64_t DeviceMemory::capacity() const {
  return std::min(pool_.limit(), backend_.info().memory_bytes);
}

std::uint64_t DeviceMemory::free_bytes(std::uint64_t unreserved_bytes) const {
  const Arena& arena = pool_.arena();
  const std::uint64_t used =
      arena.zone().used_bytes() - arena.deferred_bytes() - kept_tables_.bytes();
  return std::min(capacity() - std::min(capacity(), used),
                  unreserved_bytes + (pool_.reserved_bytes() - used));
}

Block* DeviceMemory::allocate_fixed(Lock& lock, std::size_t bytes) {
  Zone& zone = pool_.arena().zone();
  RoomMaker room(*this);
  Block* block = nullptr;
  do {
    block = zone.allocate(bytes);
  } while (block == nullptr && room.make_room(lock, {&bytes, 1}));
  if (block == nullptr || pager_ == nullptr) return block;

  const Reached reach{block->slab, true, false};
  bool is_pinned = false;
  const OnExit undo([&] {
    if (!is_pinned) zone.free(*block);
  });
  while (!pager_->admits({&reach, 1})) {
    if (!room.make_resident(lock, {&reach, 1})) return nullptr;
  }
  pager_->change_standing(block->slab, Standing::ordinary, Standing::pinned);
  is_pinned = true;
  pager_->wait_for_fetches(lock);
  return block;
}

void DeviceMemory::release_fixed(Block& block) {
  timeline_.account_for_foreign_work();
  if (pager_ != nullptr) pager_->change_standing(block.slab, Standing::pinned, Standing::ordinary);
  timeline_.release(block);
}

void DeviceMemory::trim(Lock& lock, std::size_t keep_bytes) {
  std::optional<Pager::Turn> turn;
  if (pager_ != nullptr) turn.emplace(*pager_, lock);
  pool_.trim(lock, keep_bytes);
}

}  // namespace ferry
