#include "runtime/device/transfer/stager.hpp"

#include <utility>

#include "runtime/base/error.hpp"

namespace ferry {

std::byte* Stager::stage(Submission& submission, std::size_t bytes) {
  Zone& zone = arena().zone();
  Block* block = zone.allocate(bytes);
  if (block == nullptr) {
    submission.timeline.poll(submission.lock, Timeline::Among::all);
    block = zone.allocate(bytes);
  }
  for (bool waited = false; block == nullptr; block = zone.allocate(bytes)) {
    const bool far_ahead = arena().deferred_bytes(submission.queue.id) >= most_bytes_in_flight;
    if (!far_ahead && pool_.grow(submission.lock, {&bytes, 1})) continue;
    if (std::exchange(waited, true)) {
      throw Error("{} found no host memory to stage a copy of {}", backend_.label(),
                  size_text(bytes));
    }
    if (!far_ahead) submission.timeline.wait(submission.lock, Timeline::Among::all);
    submission.wait_for_stream();
    arena().retire(submission.now);
  }
  arena().release_in_order(*block, submission.now);
  return static_cast<std::byte*>(to_pointer(block->address));
}

std::byte* Stager::keep_piece(Lock& lock) {
  Zone& zone = arena().zone();
  const Block* block = zone.allocate(piece_bytes);
  if (block == nullptr && pool_.grow(lock, {&piece_bytes, 1})) block = zone.allocate(piece_bytes);
  return block == nullptr ? nullptr : static_cast<std::byte*>(to_pointer(block->address));
}

}  // namespace ferry
