#include "runtime/device/pipeline.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ferry {
namespace {

/// A core copies 5 to 10 GB/s, and a bus carries up to 55.
constexpr unsigned most_lanes = 8;
constexpr std::size_t buffer_bytes = std::size_t{2} << 20U;
constexpr std::size_t least_chunk_bytes = std::size_t{256} << 10U;
constexpr std::size_t repaying_bytes = std::size_t{64} << 20U;

}  // namespace

Pipeline::~Pipeline() {
  const FerryPlugin& table = backend_.table();
  for (const Lane& lane : lanes_) {
    for (const Buffer& buffer : lane) {
      if (buffer.fence != nullptr) table.destroy_fence(backend_.handle(), buffer.fence);
    }
  }
  if (memory_ != nullptr) table.release_staging(backend_.handle(), memory_, memory_bytes_);
}

bool Pipeline::prepare(std::size_t bytes) {
  if (refused_ || memory_ != nullptr) return !refused_;
  bytes_so_far_ += bytes;
  if (bytes_so_far_ < repaying_bytes) return false;
  refused_ = true;
  const FerryPlugin& table = backend_.table();
  lanes_.resize(std::min(most_lanes, available_cores()));
  memory_bytes_ = lanes_.size() * std::tuple_size_v<Lane> * buffer_bytes;
  void* memory = nullptr;
  if (!backend_.succeeded(table.allocate_staging(backend_.handle(), memory_bytes_, &memory),
                          FERRY_OUT_OF_MEMORY, "allocate memory")) {
    return false;
  }
  memory_ = memory;
  ++backend_.allocations;
  backend_.emit({.kind = Event::Kind::staging_obtained, .bytes = memory_bytes_});
  auto* next = static_cast<std::byte*>(memory);
  for (Lane& lane : lanes_) {
    for (Buffer& buffer : lane) {
      buffer.memory = std::exchange(next, next + buffer_bytes);
      backend_.check(table.create_fence(backend_.handle(), &buffer.fence), "create a fence");
    }
  }
  refused_ = false;
  return true;
}

void Pipeline::upload(FerryQueue* queue, Transfer transfer) {
  share_out(queue, transfer, &Pipeline::send_chunks);
}

void Pipeline::download(FerryQueue* queue, Transfer transfer) {
  share_out(queue, transfer, &Pipeline::fetch_chunks);
}

void Pipeline::share_out(FerryQueue* queue, Transfer transfer, void (Pipeline::*work)(Lane&)) {
  queue_ = queue;
  transfer_ = transfer;
  // Two chunks for each lane, so that even a short copy overlaps with the bus.
  chunk_bytes_ = std::clamp(align_up(transfer.host.size / (2 * lanes_.size()), least_chunk_bytes),
                            least_chunk_bytes, buffer_bytes);
  taken_bytes_.store(0);
  const auto run_lane = [this, &work](unsigned lane) {
    try {
      const Backend::Batch batch(backend_);
      (this->*work)(lanes_[lane]);
    } catch (...) {
      taken_bytes_.store(transfer_.host.size);
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
  };
  {
    const std::size_t lanes = std::min(lanes_.size(), transfer.host.size / chunk_bytes_);
    const Crew::Shift shift(crew_, static_cast<unsigned>(std::max<std::size_t>(lanes, 1) - 1),
                            run_lane);
    run_lane(0);
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

Transfer Pipeline::take_chunk() {
  const std::size_t size = transfer_.host.size;
  const std::size_t offset = std::min(size, taken_bytes_.fetch_add(chunk_bytes_));
  return {{transfer_.host.begin + offset, std::min(chunk_bytes_, size - offset)},
          transfer_.device + offset};
}

template <class Copy>
void Pipeline::submit(Buffer& buffer, const char* action, Copy copy) {
  const std::lock_guard lock(mutex_);
  backend_.check(copy(), action);
  backend_.check(backend_.table().record_fence(buffer.fence, queue_), action);
  buffer.in_flight = true;
}

void Pipeline::wait_for(Buffer& buffer) const {
  if (!std::exchange(buffer.in_flight, false)) return;
  backend_.check(backend_.table().wait_fence(buffer.fence), "finish its work");
}

void Pipeline::send_chunks(Lane& lane) {
  for (Transfer chunk = take_chunk(); !chunk.host.empty(); chunk = take_chunk()) {
    Buffer& buffer = lane.front();
    wait_for(buffer);
    std::memcpy(buffer.memory, to_pointer(chunk.host.begin), chunk.host.size);
    submit(buffer, "copy to the device", [&] {
      return backend_.table().upload(queue_, bits(chunk.device), buffer.memory, chunk.host.size);
    });
    std::swap(lane.front(), lane.back());
  }
}

/// Uploads that still use the buffers are on the same queue, whose order protects them.
void Pipeline::fetch_chunks(Lane& lane) {
  HostRange arriving;
  do {
    const Transfer chunk = take_chunk();
    if (!chunk.host.empty()) {
      submit(lane.front(), "copy to the host", [&] {
        return backend_.table().download(queue_, lane.front().memory, bits(chunk.device),
                                         chunk.host.size);
      });
    }
    if (!arriving.empty()) {
      wait_for(lane.back());
      std::memcpy(to_pointer(arriving.begin), lane.back().memory, arriving.size);
    }
    arriving = chunk.host;
    std::swap(lane.front(), lane.back());
  } while (!arriving.empty());
}

}  // namespace ferry
