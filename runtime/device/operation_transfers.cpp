// Carrying a plan's copies out. No plugin call and no copy of data happens under the mutex.
#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/base/loaded_object.hpp"
#include "runtime/device/operation.hpp"

namespace ferry {
namespace {

/// A queue that has this much captured data in flight makes the host wait.
constexpr std::size_t most_staged_bytes = std::size_t{64} << 20U;

}  // namespace

template <class Send>
void Operation::report_upload(const Transfer& upload, Send send) {
  const Event event{.kind = Event::Kind::upload,
                    .bytes = upload.host.size,
                    .host = upload.host.begin,
                    .device = upload.device};
  work_.bytes_to_device += event.bytes;
  announce(event);
  send();
  announce(event.end());
}

void Operation::send_transfers() {
  if (!plan_.pack.empty()) send_pack();
  for (const Transfer& upload : plan_.uploads) {
    report_upload(upload, [&] {
      if (!plan_.pack.contains(upload.device)) send_upload(upload);
    });
  }
  for (const Transfer& upload : queue_.late_uploads) {
    report_upload(upload, [&] {
      const Unlocked unlocked(lock_);
      upload_unlocked(upload.device, to_pointer(upload.host.begin), upload.host.size);
    });
  }
  for (const Patch& patch : plan_.patches) {
    const auto overwrote_patch = [&](const Transfer& upload) {
      return DeviceRange{upload.device, upload.host.size}.contains(patch.device);
    };
    if (!plan_.pack.contains(patch.device) ||
        std::ranges::any_of(queue_.late_uploads, overwrote_patch)) {
      send_captured(patch.device, HostRange::of(&patch.value, sizeof patch.value));
    }
  }

  if (plan_.downloads.empty()) return;
  const Unlocked unlocked(lock_);
  for (const Transfer& download : plan_.downloads) download_unlocked(download);
}

/// gfortran copies a PARAMETER that was passed as an argument back like any other.
void Operation::download_unlocked(const Transfer& download) {
  const auto& [host, device] = download;
  if (is_constant(host)) {
    return backend_.emit(
        {.kind = Event::Kind::constant_kept, .bytes = host.size, .host = host.begin});
  }
  const Event event{
      .kind = Event::Kind::download, .bytes = host.size, .host = host.begin, .device = device};
  work_.bytes_to_host += host.size;
  backend_.emit(event);
  backend_.check(
      backend_.table().download(queue_.handle, to_pointer(host.begin), bits(device), host.size),
      "copy to the host");
  backend_.emit(event.end());
}

void Operation::send_pack() {
  const DeviceRange pack = plan_.pack;
  std::byte* image = stage(pack.size);
  const Unlocked unlocked(lock_);
  for (const auto& [host, device] : plan_.uploads) {
    if (!pack.contains(device)) continue;
    std::memcpy(image + (device - pack.begin), to_pointer(host.begin), host.size);
  }
  for (const auto& [device, value] : plan_.patches) {
    if (pack.contains(device)) std::memcpy(image + (device - pack.begin), &value, sizeof value);
  }
  upload_unlocked(pack.begin, image, pack.size);
}

/// A queued upload captures its source: it may be a firstprivate value or a descriptor that dies
/// with the caller's frame, and compilers do not say which. Memory that the user pinned is neither.
void Operation::send_upload(const Transfer& upload) {
  const void* source = to_pointer(upload.host.begin);
  const auto is_pinned = backend_.table().is_pinned;
  if (choice_.blocks() || (is_pinned != nullptr && upload.host.size > Pool::staging_piece_bytes)) {
    const Unlocked unlocked(lock_);
    if (choice_.blocks() || is_pinned(backend_.handle(), source, upload.host.size) != 0) {
      return upload_unlocked(upload.device, source, upload.host.size);
    }
  }
  send_captured(upload.device, upload.host);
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
