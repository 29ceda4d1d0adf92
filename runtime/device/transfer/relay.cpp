#include "runtime/device/transfer/relay.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <limits>
#include <thread>

namespace ferry {
namespace {

constexpr std::uint32_t abandoned = std::numeric_limits<std::uint32_t>::max();
/// Enough for the threads to share a chunk evenly.
constexpr std::size_t most_slices = 32;
constexpr std::size_t least_slice_bytes = std::size_t{128} << 10U;
/// The device moves a small chunk in less time than it takes to wake a thread.
constexpr std::chrono::microseconds time_before_sleep{200};

}  // namespace

Relay::Relay(Way way, HostRange data, void* buffers, std::size_t chunk_bytes)
    : way_(way),
      data_(data),
      buffers_(static_cast<std::byte*>(buffers)),
      chunk_bytes_(chunk_bytes),
      chunks_((data.size + chunk_bytes - 1) / chunk_bytes),
      slices_(std::clamp<std::size_t>(chunk_bytes / least_slice_bytes, 1, most_slices)) {}

Relay::Chunk Relay::operator[](std::size_t chunk) const {
  const std::size_t offset = chunk * chunk_bytes_;
  return {offset, std::min(chunk_bytes_, data_.size - offset),
          buffers_ + (chunk % 2 * chunk_bytes_)};
}

void Relay::open(std::size_t count) {
  open_chunks_.store(static_cast<std::uint32_t>(std::min(count, chunks_)));
  open_chunks_.notify_all();
}

void Relay::abandon() {
  open_chunks_.store(abandoned);
  open_chunks_.notify_all();
}

void Relay::finish(std::size_t chunk) {
  while (copied_slices_[chunk % 2].load() < ((chunk / 2) + 1) * slices_) {
    if (!copy_slice_before((chunk + 1) * slices_)) std::this_thread::yield();
  }
}

void Relay::help() {
  using Clock = std::chrono::steady_clock;
  for (std::uint32_t open = open_chunks_.load(); open != abandoned; open = open_chunks_.load()) {
    if (copy_slice_before(open * slices_)) continue;
    if (open == chunks_) return;
    const Clock::time_point bedtime = Clock::now() + time_before_sleep;
    while (open_chunks_.load() == open && Clock::now() < bedtime) std::this_thread::yield();
    open_chunks_.wait(open);
  }
}

bool Relay::copy_slice_before(std::size_t end) {
  std::size_t slice = next_slice_.load();
  do {
    if (slice >= end) return false;
  } while (!next_slice_.compare_exchange_weak(slice, slice + 1));

  const std::size_t number = slice / slices_;
  const Chunk chunk = (*this)[number];
  constexpr std::size_t cache_line_bytes = 64;
  const std::size_t stride = align_up((chunk.bytes / slices_) + 1, cache_line_bytes);
  const std::size_t start = std::min(chunk.bytes, slice % slices_ * stride);
  const std::size_t bytes = std::min(stride, chunk.bytes - start);
  void* data = to_pointer(data_.begin + chunk.offset + start);
  if (way_ == Way::to_buffers) {
    std::memcpy(chunk.buffer + start, data, bytes);
  } else {
    std::memcpy(data, chunk.buffer + start, bytes);
  }
  ++copied_slices_[number % 2];
  return true;
}

}  // namespace ferry
