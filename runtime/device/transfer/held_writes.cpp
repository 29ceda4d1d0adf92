#include "runtime/device/transfer/held_writes.hpp"

#include <algorithm>
#include <cstring>

namespace ferry {

/// A tool is given device addresses, and may look at once.
bool HeldWrites::may_hold(const Submission& submission) const {
  const Plan& plan = submission.plan;
  if (plan.writes_seen_memory || !submission.choice.blocks() || call_observer != nullptr ||
      submission.queue_has_work || !submission.timeline.is_alone(submission.queue)) {
    return false;
  }
  std::size_t total = plan.patches.size() * pointer_bytes;
  const auto is_small = [&](std::size_t bytes) {
    total += bytes;
    return bytes <= Stager::piece_bytes;
  };
  return std::ranges::all_of(plan.filled, is_small, &DeviceRange::size) &&
         std::ranges::all_of(plan.uploads, is_small,
                             [](const Transfer& upload) { return upload.host.size; }) &&
         total <= held_->room();
}

void HeldWrites::hold(Submission& submission) {
  Plan& plan = submission.plan;
  // Whole blocks, so that those that lie side by side have no gap between them.
  for (const DeviceRange block : plan.filled) held_->claim(block);
  for (const auto& [host, device, variable] : plan.uploads) {
    submission.work.bytes_to_device += host.size;
    std::memcpy(held_->claim({device, host.size}).data(), to_pointer(host.begin), host.size);
  }
  for (const auto& [device, value] : plan.patches)
    std::memcpy(held_->claim({device, sizeof value}).data(), &value, sizeof value);
  if (plan.keeps_record) plan.record.held_back = plan.uploads;
  plan.pack = {};
  plan.uploads.clear();
  plan.patches.clear();
}

bool HeldWrites::settle(Submission& submission, Reach reach) {
  if (!policy_.holds_writes) return false;
  Plan& plan = submission.plan;
  if (reach == Reach::planned && plan.has_writes() && may_hold(submission)) hold(submission);
  if (!submission.timeline.is_done(sent_)) plan.after.push_back(sent_);
  if (held_->empty()) return false;

  const auto reads_held = [&](const Transfer& download) {
    return held_->overlaps(download.device_range());
  };
  if (reach == Reach::planned && !plan.has_writes() &&
      std::ranges::none_of(plan.downloads, reads_held)) {
    discard_released(plan);
    return false;
  }
  std::swap(held_, taken_over_[submission.queue].writes);
  sent_ = submission.now;
  return true;
}

void HeldWrites::send(Submission& submission) {
  WriteBuffer& writes = *taken_over_[submission.queue].writes;
  // Extents that touch, and where each lies in the buffer.
  DeviceRange run;
  std::vector<std::span<const std::byte>> parts;
  const auto send_run = [&] {
    std::byte* image = stager_.stage(submission, run.size);
    const Unlocked unlocked(submission.lock);
    std::byte* next = image;
    for (const auto part : parts) next = std::ranges::copy(part, next).out;
    submission.queue.stream.upload(run, image);
    parts.clear();
  };
  writes.for_each([&](DeviceAddress address, std::span<const std::byte> bytes) {
    const DeviceRange longer{run.begin, run.size + bytes.size()};
    const bool extends = address == run.end() && longer.size <= Stager::piece_bytes &&
                         zone_.slab_at(run.begin).contains(longer);
    if (!extends && !parts.empty()) send_run();
    run = extends ? longer : DeviceRange{address, bytes.size()};
    parts.push_back(bytes);
  });
  send_run();
  writes.clear();
}

void HeldWrites::take_back(Submission& submission) {
  std::unique_ptr<WriteBuffer>& unsent = taken_over_[submission.queue].writes;
  if (!unsent->empty() && held_->empty()) {
    std::swap(held_, unsent);
    discard_released(submission.plan);
  }
  unsent->clear();
}

void HeldWrites::discard_released(const Plan& plan) {
  for (const Block* block : plan.releases) held_->discard({block->address, block->size});
}

}  // namespace ferry
