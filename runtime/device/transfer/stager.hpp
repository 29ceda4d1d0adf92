// Host memory that the device copies from and to at full speed. Guarded by the device's mutex.
#pragma once

#include <cstddef>

#include "runtime/device/memory/pool.hpp"
#include "runtime/device/queues/submission.hpp"

namespace ferry {

class Stager {
 public:
  /// Up to this size, a copy costs less than a driver call that it saves.
  static constexpr std::size_t piece_bytes = std::size_t{256} << 10U;
  /// A larger upload is staged in pieces of this size, each of which travels while the next is
  /// filled.
  static constexpr std::size_t large_piece_bytes = Pool::largest_staging_piece;
  /// A queue that has this much in flight makes the host wait.
  static constexpr std::size_t most_bytes_in_flight = std::size_t{64} << 20U;

  explicit Stager(const Backend& backend)
      : backend_(backend), pool_(backend, Pool::Kind::staging) {}

  /// For one upload, to be submitted before the next call. It is freed with the submission's
  /// ticket.
  std::byte* stage(Submission& submission, std::size_t bytes);
  /// A piece that lasts as long as the device; null if there is none.
  std::byte* keep_piece(Lock& lock);
  /// Whether the program has pinned the range, so that it needs no staging.
  bool is_pinned(Lock& lock, HostRange range) const {
    return without(lock, [&] { return backend_.memory().is_pinned(range); });
  }

  /// For the timeline, which frees what is done.
  Arena& arena() { return pool_.arena(); }
  [[nodiscard]] std::uint64_t reserved_bytes() const { return pool_.reserved_bytes(); }

 private:
  const Backend& backend_;
  Pool pool_;
};

}  // namespace ferry
