// Large copies between pageable memory and a GPU. A driver would stage them on one core, at a
// fraction of the bus's speed; here several threads each fill or empty one pinned buffer while the
// device works on another. The user's memory is never pinned, so it can be freed at any time.
#pragma once

#include <array>
#include <atomic>
#include <exception>
#include <vector>

#include "mapping/plan.hpp"
#include "runtime/base/crew.hpp"
#include "runtime/device/backend.hpp"

namespace ferry {

/// One operation uses it at a time, without the device's mutex.
class Pipeline {
 public:
  /// Below this, waking threads costs more than it saves.
  static constexpr std::size_t least_bytes = std::size_t{4} << 20U;

  explicit Pipeline(const Backend& backend) : backend_(backend) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  /// No queued work may use its buffers any more.
  ~Pipeline();

  /// False if the copy is to go the plain way: there is no pinned memory to be had, or the program
  /// has not yet copied enough to repay the milliseconds that pinning it takes.
  bool prepare(std::size_t bytes);
  /// Returns once the host's bytes have been read; the last of them may still be on their way.
  void upload(FerryQueue* queue, Transfer transfer);
  /// Returns once the host's bytes have been written.
  void download(FerryQueue* queue, Transfer transfer);

 private:
  struct Buffer {
    std::byte* memory = nullptr;
    /// After the last copy that used it.
    FerryFence* fence = nullptr;
    bool in_flight = false;
  };
  /// One thread's.
  using Lane = std::array<Buffer, 2>;

  void share_out(FerryQueue* queue, Transfer transfer, void (Pipeline::*work)(Lane&));
  /// Empty once all are taken.
  Transfer take_chunk();
  void send_chunks(Lane& lane);
  void fetch_chunks(Lane& lane);
  template <class Copy>
  void submit(Buffer& buffer, const char* action, Copy copy);
  void wait_for(Buffer& buffer) const;

  const Backend& backend_;
  std::vector<Lane> lanes_;
  void* memory_ = nullptr;
  std::size_t memory_bytes_ = 0;
  bool refused_ = false;
  std::uint64_t bytes_so_far_ = 0;
  Crew crew_;

  // The copy in progress.
  FerryQueue* queue_ = nullptr;
  Transfer transfer_{};
  std::size_t chunk_bytes_ = 0;
  std::atomic<std::size_t> taken_bytes_{0};
  /// Guards adding work to the queue, and the failure.
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace ferry
