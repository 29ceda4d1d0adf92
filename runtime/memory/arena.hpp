// A zone whose blocks can be released while queued work still uses them. Pure bookkeeping, guarded
// by the device's mutex.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mapping/ticket.hpp"
#include "runtime/memory/zone.hpp"

namespace ferry {

class Arena {
 public:
  explicit Arena(std::size_t largest_small_block, std::size_t page_bytes = 0)
      : zone_(largest_small_block, page_bytes) {}

  Zone& zone() { return zone_; }
  [[nodiscard]] const Zone& zone() const { return zone_; }

  /// A block for work on `queue` alone, which may still be in use by that queue's earlier work.
  Block* allocate_in_order(std::size_t bytes, QueueId queue, Fit fit = Fit::exact);

  /// Only the work of the ticket's queue, up to the ticket, can be using the block.
  void release_in_order(Block& block, Ticket last_use);
  /// Work of any queue, up to `sequence`, can be using the block.
  void release_behind_all(Block& block, std::uint64_t sequence);

  /// The ticket's queue has done its work up to the ticket.
  void retire(Ticket done);
  /// Every queue has done its work before `sequence`.
  void retire_all_before(std::uint64_t sequence);

  /// Released, but not yet free.
  [[nodiscard]] std::size_t deferred_bytes() const { return deferred_bytes_; }
  [[nodiscard]] std::size_t deferred_bytes(QueueId queue) const;
  [[nodiscard]] bool waits_for_all_queues() const { return !behind_all_.entries.empty(); }

 private:
  struct Deferred {
    Block* block;
    std::uint64_t sequence;
  };
  struct DeferredList {
    std::vector<Deferred> entries;
    std::size_t bytes = 0;
  };

  void defer(DeferredList& list, Block& block, std::uint64_t sequence);
  void free_before(DeferredList& list, std::uint64_t sequence);

  Zone zone_;
  std::vector<DeferredList> by_queue_;
  DeferredList behind_all_;
  std::size_t deferred_bytes_ = 0;
};

}  // namespace ferry
