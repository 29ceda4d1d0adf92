// A deep copy is thousands of synchronous calls, each with a small upload and a pointer to set.
// While nobody knows where that memory is, nobody can tell whether they have happened. So they are
// held back, and go up in a few large copies before the first work that could see them.
#include <cstring>

#include "runtime/device/operation/operation.hpp"

namespace ferry {

/// A tool is given device addresses, and may look at once.
bool Operation::may_hold_writes() const {
  if (plan_.writes_seen_memory || !choice_.blocks() || state_.always_block || pager_ != nullptr ||
      call_observer != nullptr || queue_has_work_ || !state_.timeline.is_alone(queue_)) {
    return false;
  }
  std::size_t total = plan_.patches.size() * pointer_bytes;
  const auto is_small = [&](std::size_t bytes) {
    total += bytes;
    return bytes <= Pool::staging_piece_bytes;
  };
  return std::ranges::all_of(plan_.filled, is_small, &DeviceRange::size) &&
         std::ranges::all_of(plan_.uploads, is_small,
                             [](const Transfer& upload) { return upload.host.size; }) &&
         total <= state_.held_writes->room();
}

void Operation::hold_writes() {
  WriteBuffer& held = *state_.held_writes;
  // Whole blocks, so that those that lie side by side have no gap between them.
  for (const DeviceRange block : plan_.filled) held.claim(block);
  for (const auto& [host, device, variable] : plan_.uploads) {
    work_.bytes_to_device += host.size;
    std::memcpy(held.claim({device, host.size}).data(), to_pointer(host.begin), host.size);
  }
  for (const auto& [device, value] : plan_.patches) {
    std::memcpy(held.claim({device, sizeof value}).data(), &value, sizeof value);
  }
  if (plan_.keeps_record) plan_.record.held_back = plan_.uploads;
  plan_.pack = {};
  plan_.uploads.clear();
  plan_.patches.clear();
}

/// Adds the plan's writes to those that are held, or takes those over, or leaves them alone.
void Operation::settle_held_writes(Reach reach) {
  const auto has_writes = [this] {
    return !plan_.uploads.empty() || !plan_.patches.empty() || !queue_.late_uploads.empty();
  };
  if (reach == Reach::planned && has_writes() && may_hold_writes()) hold_writes();
  if (!timeline().is_done(state_.held_writes_sent)) plan_.after.push_back(state_.held_writes_sent);

  WriteBuffer& held = *state_.held_writes;
  queue_.taken_over->clear();  // A failure may have left some.
  if (held.empty()) return;
  const auto reads_held = [&](const Transfer& download) {
    return held.overlaps({download.device, download.host.size});
  };
  if (reach == Reach::any || has_writes() || std::ranges::any_of(plan_.downloads, reads_held)) {
    std::swap(state_.held_writes, queue_.taken_over);
    state_.held_writes_sent = now_;
    return;
  }
  for (const Block* block : plan_.releases) held.discard({block->address, block->size});
}

void Operation::send_held_writes() {
  // Extents that touch, and where each lies in the buffer.
  DeviceRange run;
  std::vector<std::span<const std::byte>> parts;
  const auto send_run = [&] {
    std::byte* image = stage(run.size);
    const Unlocked unlocked(lock_);
    std::byte* next = image;
    for (const auto part : parts) next = std::ranges::copy(part, next).out;
    upload_unlocked(run.begin, image, run.size);
    parts.clear();
  };
  queue_.taken_over->for_each([&](DeviceAddress address, std::span<const std::byte> bytes) {
    const DeviceRange longer{run.begin, run.size + bytes.size()};
    const bool extends = address == run.end() && longer.size <= Pool::staging_piece_bytes &&
                         state_.memory.arena().zone().slab_at(run.begin).contains(longer);
    if (!extends && !parts.empty()) send_run();
    run = extends ? longer : DeviceRange{address, bytes.size()};
    parts.push_back(bytes);
  });
  send_run();
  queue_.taken_over->clear();
}

}  // namespace ferry
