#include "virtual-gpu/machine/memory/memory_map.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

namespace virtual_gpu::machine {

void MemoryMap::add(Region region) {
  auto shared = std::make_shared<const Region>(std::move(region));
  const std::lock_guard lock(mutex_);
  regions_[shared->begin].swap(shared);
}

bool MemoryMap::remove(std::uint64_t begin) {
  std::unique_lock lock(mutex_);
  const auto removed = regions_.extract(begin);
  lock.unlock();
  return !removed.empty();
}

std::shared_ptr<const Region> MemoryMap::at_or_below(std::uint64_t address) const {
  const std::lock_guard lock(mutex_);
  const auto after = regions_.upper_bound(address);
  return after == regions_.begin() ? nullptr : std::prev(after)->second;
}

std::shared_ptr<const Region> MemoryMap::above(std::uint64_t address) const {
  const std::lock_guard lock(mutex_);
  const auto after = regions_.upper_bound(address);
  return after == regions_.end() ? nullptr : after->second;
}

std::shared_ptr<const Region> MemoryMap::holding(std::uint64_t address) const {
  std::shared_ptr<const Region> region = at_or_below(address);
  return region && address - region->begin < region->bytes ? region : nullptr;
}

std::shared_ptr<void> map_pages(std::uint64_t bytes) {
  const std::uint64_t length = bytes + 4096;
  if (length < bytes) return nullptr;
  void* pages = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  return {pages, [length](void* start) { munmap(start, length); }};
}

void fill_with_garbage(void* memory, std::uint64_t bytes) {
  std::memset(memory, garbage_byte, std::min<std::uint64_t>(bytes, 8U << 20U));
}

}  // namespace virtual_gpu::machine
