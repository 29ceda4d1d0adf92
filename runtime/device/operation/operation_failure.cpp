// Cleaning up after a plugin call has failed. Exit handlers and tasks go on using the device.
#include "runtime/device/operation/operation.hpp"

namespace ferry {

void Operation::undo_entry() {
  Construct& construct = *std::exchange(entered_, nullptr);
  for (Item& item : construct.items) item.copy = Copy::none;
  for (Link& link : construct.links) {
    link.must_be_attached = link.finalize = false;
    // The pointer may not have been written, so the next entry must not take it for current.
    Attachment* attachment =
        link.when == Attach::never ? nullptr : state_.table.find_attachment(link.slot.begin);
    if (attachment != nullptr && attachment->count <= 1) attachment->value = DeviceAddress::null;
  }
  if (state_.planner.exit(construct, scope_, now_, plan_)) return;
  release_blocks();
  for (const Block* block : plan_.releases)
    state_.held_writes->discard({block->address, block->size});
}

void Operation::abandon() noexcept {
  if (now_.sequence == 0) return;
  // A kernel has a second ticket.
  now_.sequence = queue_.planned;
  if (!queue_.taken_over->empty() && state_.held_writes->empty()) {
    std::swap(state_.held_writes, queue_.taken_over);
    for (const Block* block : plan_.releases)
      state_.held_writes->discard({block->address, block->size});
  }
  // One may have been noted and not sent.
  queue_.kept_tables.clear([this](Block& block) { timeline().release(block, now_); });
  if (entered_ != nullptr) undo_entry();
  timeline().mark_submitted(now_);
  if (!choice_.blocks()) return;
  if (const Unlocked unlocked(lock_); backend_.table().wait_queue(queue_.handle) != FERRY_OK)
    return;
  timeline().mark_completed(now_);
}

}  // namespace ferry
