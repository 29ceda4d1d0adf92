#include "runtime/memory/arena.hpp"

#include <algorithm>
#include <cassert>

namespace ferry {

Block* Arena::allocate_in_order(std::size_t bytes, QueueId queue, Fit fit) {
  if (queue >= by_queue_.size()) return zone_.allocate(bytes, fit);
  // Loops release the sizes that they ask for next, so the recent ones are enough to look at.
  constexpr std::size_t window = 64;
  DeferredList& list = by_queue_[queue];
  const auto end = list.entries.end();
  const std::size_t wanted = zone_.block_size(bytes);
  auto best = end;
  for (auto entry = end - static_cast<std::ptrdiff_t>(std::min(window, list.entries.size()));
       entry != end; ++entry) {
    const std::size_t size = entry->block->size;
    const bool fits = zone_.suits(size, wanted, fit);
    if (fits && (best == end || size <= best->block->size)) best = entry;
  }
  if (best == end) return zone_.allocate(bytes, fit);

  Block* block = best->block;
  list.entries.erase(best);
  list.bytes -= block->size;
  deferred_bytes_ -= block->size;
  block->shared = false;
  return block;
}

void Arena::defer(DeferredList& list, Block& block, std::uint64_t sequence) {
  assert(block.users == 0 && "no mapping or launch has a block that is released");
  list.entries.push_back({&block, sequence});
  list.bytes += block.size;
  deferred_bytes_ += block.size;
}

void Arena::release_in_order(Block& block, Ticket last_use) {
  if (last_use.queue >= by_queue_.size()) by_queue_.resize(last_use.queue + std::size_t{1});
  defer(by_queue_[last_use.queue], block, last_use.sequence);
}

void Arena::release_behind_all(Block& block, std::uint64_t sequence) {
  defer(behind_all_, block, sequence);
}

/// Sequences rise along a list, so what is done is at its front.
void Arena::free_before(DeferredList& list, std::uint64_t sequence) {
  auto entry = list.entries.begin();
  for (; entry != list.entries.end() && entry->sequence < sequence; ++entry) {
    list.bytes -= entry->block->size;
    deferred_bytes_ -= entry->block->size;
    zone_.free(*entry->block);
  }
  list.entries.erase(list.entries.begin(), entry);
}

void Arena::retire(Ticket done) {
  if (done.queue < by_queue_.size()) free_before(by_queue_[done.queue], done.sequence + 1);
}

void Arena::retire_all_before(std::uint64_t sequence) { free_before(behind_all_, sequence); }

std::size_t Arena::deferred_bytes(QueueId queue) const {
  return queue < by_queue_.size() ? by_queue_[queue].bytes : 0;
}

}  // namespace ferry
