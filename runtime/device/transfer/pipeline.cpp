#include "runtime/device/transfer/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "runtime/base/on_exit.hpp"
#include "runtime/device/transfer/relay.hpp"

namespace ferry {
namespace {

/// A core copies 5 to 10 GB/s, and a bus carries up to 55.
constexpr unsigned most_helpers = 8;
/// Each chunk costs a driver call, and the time of one of them overlaps with nothing.
constexpr std::size_t chunks_per_copy = 4;
constexpr std::size_t most_chunk_bytes = std::size_t{64} << 20U;
constexpr std::size_t repaying_bytes = std::size_t{64} << 20U;

std::size_t chunk_bytes_for(std::size_t bytes) {
  constexpr std::size_t page_bytes = 4096;
  return std::min(most_chunk_bytes, align_up((bytes / chunks_per_copy) + 1, page_bytes));
}

}  // namespace

void Pipeline::release_buffers() {
  if (buffers_ == nullptr) return;
  const std::size_t bytes = 2 * std::exchange(buffer_bytes_, 0);
  backend_.table().release_staging(backend_.handle(), std::exchange(buffers_, nullptr), bytes);
  backend_.emit({.kind = Event::Kind::staging_returned, .bytes = bytes});
}

bool Pipeline::prepare(std::size_t bytes) {
  if (refused_ || chunk_bytes_for(bytes) <= buffer_bytes_) return buffers_ != nullptr;
  bytes_so_far_ += bytes;
  if (bytes_so_far_ < repaying_bytes) return false;
  helpers_ = std::min(most_helpers, available_cores() - 1);
  if (helpers_ == 0) return false;

  const std::size_t wanted =
      std::max(chunk_bytes_for(bytes), std::min(most_chunk_bytes, 2 * buffer_bytes_));
  void* memory = nullptr;
  refused_ =
      !backend_.succeeded(backend_.table().allocate_staging(backend_.handle(), 2 * wanted, &memory),
                          FERRY_OUT_OF_MEMORY, "allocate memory");
  if (refused_) return buffers_ != nullptr;
  release_buffers();
  buffers_ = memory;
  buffer_bytes_ = wanted;
  ++backend_.allocations;
  backend_.emit({.kind = Event::Kind::staging_obtained, .bytes = 2 * wanted});
  return true;
}

void Pipeline::upload(FerryQueue* queue, Transfer transfer) {
  wait_for(queue);
  Relay relay(Relay::Way::to_buffers, transfer.host, buffers_,
              std::min(buffer_bytes_, chunk_bytes_for(transfer.host.size)));
  relay.open(2);
  const Crew::Shift shift(crew_, helpers_, [&relay](unsigned) { relay.help(); });
  const OnExit dismiss([&] { relay.abandon(); });
  for (std::size_t chunk = 0; chunk < relay.chunks(); ++chunk) {
    relay.finish(chunk);
    const Relay::Chunk ready = relay[chunk];
    send(queue, {transfer.device + ready.offset, ready.bytes}, ready.buffer);
    relay.open(chunk + 3);
  }
}

void Pipeline::download(FerryQueue* queue, Transfer transfer) {
  wait_for(queue);
  Relay relay(Relay::Way::from_buffers, transfer.host, buffers_,
              std::min(buffer_bytes_, chunk_bytes_for(transfer.host.size)));
  const Crew::Shift shift(crew_, helpers_, [&relay](unsigned) { relay.help(); });
  const OnExit dismiss([&] { relay.abandon(); });
  for (std::size_t chunk = 0; chunk < relay.chunks(); ++chunk) {
    const Relay::Chunk next = relay[chunk];
    fetch(queue, next.buffer, {transfer.device + next.offset, next.bytes});
    relay.open(chunk + 1);
    if (chunk > 0) relay.finish(chunk - 1);
  }
  relay.finish(relay.chunks() - 1);
}

void Pipeline::wait_for(FerryQueue* queue) const {
  backend_.check(backend_.table().wait_queue(queue), "finish its work");
}

void Pipeline::send(FerryQueue* queue, DeviceRange to, const void* from) const {
  const FerryPlugin& table = backend_.table();
  const auto copy = table.upload_and_wait != nullptr ? table.upload_and_wait : table.upload;
  backend_.check(copy(queue, bits(to.begin), from, to.size), "copy to the device");
  if (table.upload_and_wait == nullptr) wait_for(queue);
}

void Pipeline::fetch(FerryQueue* queue, void* to, DeviceRange from) const {
  const FerryPlugin& table = backend_.table();
  const auto copy = table.download_and_wait != nullptr ? table.download_and_wait : table.download;
  backend_.check(copy(queue, to, bits(from.begin), from.size), "copy to the host");
  if (table.download_and_wait == nullptr) wait_for(queue);
}

}  // namespace ferry
