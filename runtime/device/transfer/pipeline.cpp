#include "runtime/device/transfer/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/base/on_exit.hpp"
#include "runtime/device/transfer/relay.hpp"

namespace ferry {
namespace {

/// A core copies 5 to 10 GB/s, and a bus carries up to 55.
constexpr unsigned most_helpers = 8;
constexpr std::size_t most_chunk_bytes = std::size_t{64} << 20U;
constexpr std::size_t repaying_bytes = std::size_t{64} << 20U;

}  // namespace

/// Each chunk costs a blocking driver call, and the time of one chunk overlaps with nothing. The
/// sum of the two is least at the geometric mean of the copy and of what the bus moves during a
/// call.
std::size_t Pipeline::chunk_bytes_for(std::size_t bytes) {
  // 10 µs at 50 GB/s.
  constexpr double bytes_during_a_call = 512 << 10U;
  constexpr std::size_t page_bytes = 4096;
  const double best = std::sqrt(static_cast<double>(bytes) * bytes_during_a_call);
  return std::min(most_chunk_bytes, align_up(static_cast<std::size_t>(best), page_bytes));
}

void Pipeline::release_buffers() {
  if (buffers_ == nullptr) return;
  const std::size_t bytes = 2 * std::exchange(buffer_bytes_, 0);
  backend_.memory().release_staging(std::exchange(buffers_, nullptr), bytes);
}

/// It does not wait for another queue that has it. A task's queue must not wait at all, since its
/// inputs travel while earlier tasks run.
bool Pipeline::take(Submission& submission, std::size_t bytes) {
  if (!policy_.pipes_large_copies || submission.choice.kind == QueueChoice::Kind::task ||
      (user_.queue != submission.now.queue && !submission.timeline.is_done(user_))) {
    return false;
  }
  user_ = submission.now;
  return without(submission.lock, [&] { return prepare(bytes); });
}

/// False if there is no second core or no pinned memory to be had, or the program has not yet
/// copied enough to repay the milliseconds that pinning takes.
bool Pipeline::prepare(std::size_t bytes) {
  if (refused_ || chunk_bytes_for(bytes) <= buffer_bytes_) return buffers_ != nullptr;
  bytes_so_far_ += bytes;
  if (bytes_so_far_ < repaying_bytes) return false;
  helpers_ = std::min(most_helpers, available_cores() - 1);
  if (helpers_ == 0) return false;

  const std::size_t wanted =
      std::max(chunk_bytes_for(bytes), std::min(most_chunk_bytes, 2 * buffer_bytes_));
  void* memory = backend_.memory().allocate_staging(2 * wanted);
  refused_ = memory == nullptr;
  if (refused_) return buffers_ != nullptr;
  release_buffers();
  buffers_ = memory;
  buffer_bytes_ = wanted;
  return true;
}

void Pipeline::upload(Submission& submission, Transfer transfer) {
  const Unlocked unlocked(submission.lock);
  const Stream& stream = submission.queue.stream;
  stream.wait();
  Relay relay(Relay::Way::to_buffers, transfer.host, buffers_,
              std::min(buffer_bytes_, chunk_bytes_for(transfer.host.size)));
  relay.open(2);
  const Crew::Shift shift(crew_, helpers_, [&relay](unsigned) { relay.help(); });
  const OnExit dismiss([&] { relay.abandon(); });
  for (std::size_t chunk = 0; chunk < relay.chunks(); ++chunk) {
    relay.finish(chunk);
    const Relay::Chunk ready = relay[chunk];
    stream.upload_and_wait({transfer.device + ready.offset, ready.bytes}, ready.buffer);
    relay.open(chunk + 3);
  }
}

void Pipeline::download(Submission& submission, Transfer transfer) {
  const Unlocked unlocked(submission.lock);
  const Stream& stream = submission.queue.stream;
  stream.wait();
  Relay relay(Relay::Way::from_buffers, transfer.host, buffers_,
              std::min(buffer_bytes_, chunk_bytes_for(transfer.host.size)));
  const Crew::Shift shift(crew_, helpers_, [&relay](unsigned) { relay.help(); });
  const OnExit dismiss([&] { relay.abandon(); });
  for (std::size_t chunk = 0; chunk < relay.chunks(); ++chunk) {
    const Relay::Chunk next = relay[chunk];
    stream.download_and_wait(next.buffer, {transfer.device + next.offset, next.bytes});
    relay.open(chunk + 1);
    if (chunk > 0) relay.finish(chunk - 1);
  }
  relay.finish(relay.chunks() - 1);
}

}  // namespace ferry
