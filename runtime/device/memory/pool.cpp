#include "runtime/device/memory/pool.hpp"

#include <algorithm>
#include <bit>

#include "runtime/base/error.hpp"
#include "runtime/device/memory/pager.hpp"

namespace ferry {
namespace {

constexpr std::size_t blocks_per_shared_slab = 8;

/// Under a limit, the slack in one slab must not count for much.
std::size_t shared_slab_bytes(Pool::Kind kind, const MemoryBudget& budget) {
  if (kind != Pool::Kind::device_memory) return std::size_t{2} << 20U;
  if (budget.page_bytes != 0) return budget.page_bytes;
  constexpr std::uint64_t usual = std::uint64_t{8} << 20U;
  return std::min(usual,
                  align_up((budget.limit / 256) + 1, block_alignment * blocks_per_shared_slab));
}

std::size_t largest_small_block(Pool::Kind kind, const MemoryBudget& budget) {
  if (kind == Pool::Kind::staging) return Pool::largest_staging_piece;
  return shared_slab_bytes(kind, budget) / (budget.page_bytes != 0 ? 2 : blocks_per_shared_slab);
}

}  // namespace

Pool::Pool(const Backend& backend, Kind kind, const MemoryBudget& budget)
    : backend_(backend),
      kind_(kind),
      limit_(budget.limit),
      shared_slab_bytes_(shared_slab_bytes(kind, budget)),
      arena_(largest_small_block(kind, budget), budget.page_bytes) {
  if (budget.reserve == 0) return;
  const auto address = obtain(budget.reserve);
  if (!address) {
    throw Error("{} does not have the {} that FERRY_MEMORY_RESERVE asks for", backend.label(),
                size_text(budget.reserve));
  }
  arena_.zone().add_reserve({*address, budget.reserve});
  peak_reserved_bytes_ = reserved_bytes_ = budget.reserve;
}

Pool::~Pool() {
  if (pager_ != nullptr) return;
  for (const DeviceRange slab : arena_.zone().slabs()) give_back(slab);
}

std::uint64_t Pool::fragmented_bytes() {
  arena_.zone().give_up_spares();
  return reserved_bytes_ - arena_.zone().used_bytes() - arena_.zone().idle_bytes();
}

/// Pinning takes milliseconds, so each slab of staging memory doubles the pool.
std::size_t Pool::next_shared_slab_bytes(std::size_t block_bytes) const {
  if (kind_ != Kind::staging) return shared_slab_bytes_;
  constexpr std::size_t largest_slab = 8 * largest_staging_piece;
  return std::clamp(std::bit_ceil(std::max<std::size_t>(block_bytes, reserved_bytes_)),
                    shared_slab_bytes_, largest_slab);
}

bool Pool::grow(Lock& lock, std::span<const std::size_t> sizes) {
  peak_fragmented_bytes_ = std::max(peak_fragmented_bytes_, fragmented_bytes());
  // Large blocks first: they need their exact size, while a shared slab can shrink to what is left.
  for (const std::size_t size : sizes) {
    const std::size_t bytes = arena_.zone().block_size(size);
    if (!arena_.zone().is_small(bytes) && !add_slab(lock, bytes, bytes)) return false;
  }
  std::size_t spare = 0;
  for (const std::size_t size : sizes) {
    const std::size_t bytes = align_up(size, block_alignment);
    if (!arena_.zone().is_small(bytes)) continue;
    if (spare < bytes) {
      spare = next_shared_slab_bytes(bytes);
      if (!add_slab(lock, spare, bytes)) {
        spare = bytes;
        if (pager_ != nullptr || !add_slab(lock, spare, bytes)) return false;
      }
    }
    spare -= bytes;
  }
  return true;
}

bool Pool::add_slab(Lock& lock, std::size_t slab_bytes, std::size_t block_bytes) {
  if (pager_ != nullptr) {
    const Slab* slab = pager_->add_slab(lock, slab_bytes);
    if (slab == nullptr) return false;
    reserved_bytes_ += slab_bytes;
    arena_.zone().add_slab(slab->range, block_bytes, slab->id);
    return true;
  }
  if (slab_bytes > limit_ - reserved_bytes_) return false;
  reserved_bytes_ += slab_bytes;
  std::optional<DeviceAddress> address;
  try {
    const Unlocked unlocked(lock);
    address = obtain(slab_bytes);
  } catch (...) {
    reserved_bytes_ -= slab_bytes;
    throw;
  }
  if (!address) {
    reserved_bytes_ -= slab_bytes;
    return false;
  }
  arena_.zone().add_slab({*address, slab_bytes}, block_bytes);
  peak_reserved_bytes_ = std::max(peak_reserved_bytes_, reserved_bytes_);
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the pager's pool of spills has no pager.
void Pool::trim(Lock& lock, std::size_t keep_bytes) {
  for (const DeviceRange slab : arena_.zone().remove_idle_slabs(keep_bytes)) {
    if (pager_ != nullptr) {
      pager_->remove_slab(lock, slab);
    } else {
      const Unlocked unlocked(lock);
      give_back(slab);
    }
    reserved_bytes_ -= slab.size;
  }
}

std::optional<DeviceAddress> Pool::obtain(std::size_t bytes) const {
  if (kind_ == Kind::device_memory) return backend_.memory().allocate(bytes);
  const void* memory = backend_.memory().allocate_staging(bytes);
  return memory == nullptr ? std::nullopt : std::optional(device_address(memory));
}

void Pool::give_back(DeviceRange slab) const {
  if (kind_ == Kind::device_memory) return backend_.memory().release(slab);
  backend_.memory().release_staging(to_pointer(slab.begin), slab.size);
}

}  // namespace ferry
