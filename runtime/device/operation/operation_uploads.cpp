// Carrying a plan's uploads and patches out, without the mutex.
#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/binary/loaded_object.hpp"
#include "runtime/device/operation/operation.hpp"

namespace ferry {
namespace {

/// A queue that has this much captured data in flight makes the host wait.
constexpr std::size_t most_staged_bytes = std::size_t{64} << 20U;

}  // namespace

void Operation::send_uploads() {
  if (!plan_.pack.empty()) send_pack();
  for (const Transfer& upload : plan_.uploads) {
    copying(Event::Kind::upload, upload, [&] {
      if (!plan_.pack.contains(upload.device)) send_upload(upload);
    });
  }
  send_late_uploads();
  for (const Patch& patch : plan_.patches) {
    const auto overwrote_patch = [&](const Transfer& upload) {
      return DeviceRange{upload.device, upload.host.size}.contains(patch.device);
    };
    if (!plan_.pack.contains(patch.device) ||
        std::ranges::any_of(queue_.late_uploads, overwrote_patch)) {
      send_captured(patch.device, HostRange::of(&patch.value, sizeof patch.value));
    }
  }
}

void Operation::send_late_uploads() {
  bool sends_scalars = false;
  for (const Transfer& upload : queue_.late_uploads) {
    copying(Event::Kind::upload, upload, [&] {
      if (ScalarWatch::Use* scalar = find_scalar(upload)) {
        scalar->is_sent = sends_scalars = true;
        return;
      }
      const Unlocked unlocked(lock_);
      upload_unlocked(upload.device, to_pointer(upload.host.begin), upload.host.size);
    });
  }
  if (sends_scalars) queue_scalar_step(ScalarWatch::send);
}

void Operation::send_pack() {
  const DeviceRange pack = plan_.pack;
  // The queue is idle and the memory is new, so nothing else can be using it.
  const bool in_place = !backend_.is_discrete() && finishes_at_once();
  std::byte* image = in_place ? static_cast<std::byte*>(to_pointer(pack.begin)) : stage(pack.size);
  const Unlocked unlocked(lock_);
  for (const auto& [host, device, variable] : plan_.uploads) {
    if (!pack.contains(device)) continue;
    std::memcpy(image + (device - pack.begin), to_pointer(host.begin), host.size);
  }
  for (const auto& [device, value] : plan_.patches) {
    if (pack.contains(device)) std::memcpy(image + (device - pack.begin), &value, sizeof value);
  }
  if (!in_place) upload_unlocked(pack.begin, image, pack.size);
}

/// A queued upload captures its source: it may be a firstprivate value or a descriptor that dies
/// with the caller's frame, and compilers do not say which. Memory that the user pinned is neither.
void Operation::send_upload(const Transfer& upload) {
  const std::size_t bytes = upload.host.size;
  const bool is_large = bytes >= Pipeline::least_bytes;
  const bool pinned =
      (choice_.blocks() ? is_large : bytes > Pool::staging_piece_bytes) && is_pinned(upload.host);
  // The pipeline makes the host wait for the queue, which a queued call must not do needlessly.
  const bool may_wait = choice_.blocks() || starts_at_once_ || bytes > most_staged_bytes;
  if (!pinned && is_large && may_wait && take_pipeline(bytes)) {
    const Unlocked unlocked(lock_);
    return state_.pipeline.upload(queue_.handle, upload);
  }
  if (!pinned && !choice_.blocks()) return send_captured(upload.device, upload.host);
  const Unlocked unlocked(lock_);
  upload_unlocked(upload.device, to_pointer(upload.host.begin), bytes);
}

bool Operation::is_pinned(HostRange range) {
  const auto ask = backend_.table().is_pinned;
  if (ask == nullptr) return false;
  const Unlocked unlocked(lock_);
  return ask(backend_.handle(), to_pointer(range.begin), range.size) != 0;
}

/// If another queue has it, the copy goes the plain way and does not wait for that queue. A task's
/// queue must not wait at all, since its inputs travel while earlier tasks run.
bool Operation::take_pipeline(std::size_t bytes) {
  Ticket& user = state_.pipeline_user;
  if (!backend_.is_discrete() || choice_.kind == QueueChoice::Kind::task ||
      (user.queue != now_.queue && !timeline().is_done(user))) {
    return false;
  }
  user = now_;
  const Unlocked unlocked(lock_);
  return state_.pipeline.prepare(bytes);
}

void Operation::send_captured(DeviceAddress to, HostRange from) {
  for (std::size_t sent = 0; sent < from.size; sent += Pool::staging_piece_bytes) {
    const std::size_t bytes = std::min(Pool::staging_piece_bytes, from.size - sent);
    std::byte* piece = stage(bytes);
    const Unlocked unlocked(lock_);
    std::memcpy(piece, to_pointer(from.begin + sent), bytes);
    upload_unlocked(to + sent, piece, bytes);
  }
}

void Operation::upload_unlocked(DeviceAddress to, const void* from, std::size_t bytes) const {
  backend_.check(backend_.table().upload(queue_.handle, bits(to), from, bytes),
                 "copy to the device");
}

/// Staging memory for one upload, to be submitted before the next call. It is freed with `now_`.
std::byte* Operation::stage(std::size_t bytes) {
  Arena& arena = state_.staging.arena();
  Block* block = arena.zone().allocate(bytes);
  if (block == nullptr) {
    timeline().poll(lock_, Timeline::Among::all);
    block = arena.zone().allocate(bytes);
  }
  for (bool waited = false; block == nullptr; block = arena.zone().allocate(bytes)) {
    const bool far_ahead = arena.deferred_bytes(queue_.id) >= most_staged_bytes;
    if (!far_ahead && state_.staging.grow(lock_, {&bytes, 1})) continue;
    if (std::exchange(waited, true)) {
      throw Error("{} found no host memory to stage a copy of {}", backend_.label(),
                  size_text(bytes));
    }
    if (!far_ahead) timeline().wait(lock_, Timeline::Among::all);
    {
      // Not through the timeline, for which this operation's earlier pieces are still to come.
      const Unlocked unlocked(lock_);
      backend_.check(backend_.table().wait_queue(queue_.handle), "finish its work");
    }
    arena.retire(now_);
  }
  arena.release_in_order(*block, now_);
  return static_cast<std::byte*>(to_pointer(block->address));
}

}  // namespace ferry
