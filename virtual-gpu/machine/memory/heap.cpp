#include "virtual-gpu/machine/memory/heap.hpp"

#include <algorithm>
#include <cstdlib>

namespace virtual_gpu::machine {

Heap::~Heap() {
  for (const auto& [address, bytes] : sizes_) memory_.remove(address);
}

std::uint64_t Heap::allocate(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > limit_ - std::min<std::uint64_t>(used_, limit_)) return 0;
  // The gap keeps an overrun out of the next block.
  constexpr std::uint64_t gap = 64;
  const std::shared_ptr<void> storage(std::malloc(bytes + gap), std::free);
  if (!storage) return 0;
  fill_with_garbage(storage.get(), bytes);
  const auto address = reinterpret_cast<std::uint64_t>(storage.get());
  memory_.add({address, bytes, Region::Kind::heap, device_, storage});
  sizes_[address] = bytes;
  used_ += bytes;
  return address;
}

bool Heap::free(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto block = sizes_.extract(address);
  if (block.empty()) return false;
  used_ -= block.mapped();
  return memory_.remove(address);
}

}  // namespace virtual_gpu::machine
