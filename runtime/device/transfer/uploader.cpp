#include "runtime/device/transfer/uploader.hpp"

#include <algorithm>
#include <cstring>

namespace ferry {
namespace {

/// Most of what is packed are scalars, which need no call.
void copy_bytes(std::byte* to, HostRange from) {
  if (from.size == sizeof(double)) {
    std::memcpy(to, to_pointer(from.begin), sizeof(double));
  } else {
    std::memcpy(to, to_pointer(from.begin), from.size);
  }
}

}  // namespace

/// If that download may come to nothing, the present value is needed too.
void Uploader::set_late_ones_apart(Submission& submission) {
  Timeline& timeline = submission.timeline;
  Plan& plan = submission.plan;
  if (timeline.downloads().size() == 0) return;
  std::erase_if(plan.uploads, [&](const Transfer& upload) {
    bool late = false;
    bool may_stay = true;
    timeline.downloads().for_each_in(upload.host, [&](const PendingDownloads::Claim& download) {
      if (timeline.is_done(download.ticket)) return;
      late = true;
      may_stay &= download.writes == Writes::if_changed && download.range == upload.host;
      plan.after.push_back(download.ticket);
    });
    if (late) plan.late_uploads.push_back(upload);
    if (late && may_stay) scalars_.watch(submission, upload);
    return late;
  });
}

void Uploader::send(Submission& submission) {
  const Plan& plan = submission.plan;
  const Packed packed = plan.pack.empty() ? Packed{} : send_pack(submission);
  // As with most launches.
  if (packed.is_all && !plan.keeps_record && plan.late_uploads.empty()) {
    submission.work.bytes_to_device += packed.data_bytes;
    return;
  }
  for (const Transfer& upload : plan.uploads) {
    submission.work.bytes_to_device += upload.host.size;
    reporter_.around(submission, event::Upload{upload}, [&] {
      if (!plan.pack.contains(upload.device)) send_one(submission, upload);
    });
  }
  send_late_ones(submission);
  for (const Patch& patch : plan.patches) {
    const auto overwrote_patch = [&](const Transfer& upload) {
      return upload.device_range().contains(patch.device);
    };
    if (!plan.pack.contains(patch.device) ||
        std::ranges::any_of(plan.late_uploads, overwrote_patch))
      send_captured(submission, patch.device, HostRange::of(&patch.value, sizeof patch.value));
  }
}

void Uploader::send_late_ones(Submission& submission) {
  bool sends_scalars = false;
  for (const Transfer& upload : submission.plan.late_uploads) {
    submission.work.bytes_to_device += upload.host.size;
    reporter_.around(submission, event::Upload{upload}, [&] {
      if (ScalarUse* scalar = KernelScalars::find(submission, upload)) {
        scalar->is_sent = sends_scalars = true;
      } else {
        submission.upload(upload.device_range(), to_pointer(upload.host.begin));
      }
    });
  }
  if (sends_scalars) KernelScalars::send(submission);
}

Uploader::Packed Uploader::send_pack(Submission& submission) {
  const Plan& plan = submission.plan;
  const DeviceRange pack = plan.pack;
  // The queue is idle and the memory is new, so nothing else can be using it.
  const bool in_place = policy_.packs_in_place && submission.choice.blocks();
  std::byte* image = in_place ? static_cast<std::byte*>(to_pointer(pack.begin))
                              : stager_.stage(submission, pack.size);
  const Unlocked unlocked(submission.lock);
  Packed packed{.is_all = true};
  for (const auto& [host, device, variable] : plan.uploads) {
    if (const std::uint64_t offset = device - pack.begin; offset < pack.size) {
      copy_bytes(image + offset, host);
      packed.data_bytes += host.size;
    } else {
      packed.is_all = false;
    }
  }
  for (const auto [device, value] : plan.patches) {
    if (const std::uint64_t offset = device - pack.begin; offset < pack.size) {
      std::memcpy(image + offset, &value, sizeof value);
    } else {
      packed.is_all = false;
    }
  }
  if (!in_place) submission.queue.stream.upload(pack, image);
  return packed;
}

/// A queued upload captures its source: it may be a firstprivate value or a descriptor that dies
/// with the caller's frame, and compilers do not say which. Memory that the user pinned is neither.
void Uploader::send_one(Submission& submission, const Transfer& upload) {
  const std::size_t bytes = upload.host.size;
  const bool blocks = submission.choice.blocks();
  const bool is_large = bytes >= Pipeline::least_bytes;
  const bool pinned = (blocks ? is_large : bytes > Stager::piece_bytes) &&
                      stager_.is_pinned(submission.lock, upload.host);
  // The pipeline makes the host wait for the queue, which a queued call must not do needlessly.
  const bool may_wait = blocks || submission.starts_at_once || bytes > Stager::most_bytes_in_flight;
  if (!pinned && is_large && may_wait && pipeline_.take(submission, bytes))
    return pipeline_.upload(submission, upload);
  if (!pinned && !blocks) return send_captured(submission, upload.device, upload.host);
  submission.upload(upload.device_range(), to_pointer(upload.host.begin));
}

void Uploader::send_captured(Submission& submission, DeviceAddress to, HostRange from) {
  for (std::size_t sent = 0; sent < from.size; sent += Stager::large_piece_bytes) {
    const std::size_t bytes = std::min(Stager::large_piece_bytes, from.size - sent);
    std::byte* piece = stager_.stage(submission, bytes);
    const Unlocked unlocked(submission.lock);
    std::memcpy(piece, to_pointer(from.begin + sent), bytes);
    submission.queue.stream.upload({to + sent, bytes}, piece);
  }
}

}  // namespace ferry
