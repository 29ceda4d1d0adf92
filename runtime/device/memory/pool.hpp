// An arena together with the plugin calls that give it slabs and take them back. Guarded by the
// device's mutex, which it releases around those calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/device/backend/backend.hpp"
#include "runtime/device/lock.hpp"
#include "runtime/device/memory/memory_budget.hpp"
#include "runtime/memory/arena.hpp"

namespace ferry {

class Pager;

class Pool {
 public:
  enum class Kind : std::uint8_t { device_memory, staging, spill };

  /// Staging blocks up to this size come from shared slabs.
  static constexpr std::size_t largest_staging_piece = std::size_t{4} << 20U;

  Pool(const Backend& backend, Kind kind, const MemoryBudget& budget = {});
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// No queued work may use the memory any more.
  ~Pool();

  /// From now on slabs are addresses from the pager, which sees to the limit and frees them at the
  /// end.
  void draw_from(Pager& pager) { pager_ = &pager; }

  Arena& arena() { return arena_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }

  /// Obtains slabs for blocks of these sizes. False if the limit or the plugin refuses one.
  bool grow(Lock& lock, std::span<const std::size_t> sizes);
  /// Gives idle slabs back until at most `keep_bytes` of them are left.
  void trim(Lock& lock, std::size_t keep_bytes);

  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  [[nodiscard]] std::uint64_t reserved_bytes() const { return reserved_bytes_; }
  [[nodiscard]] std::uint64_t peak_reserved_bytes() const { return peak_reserved_bytes_; }
  /// Free, but in slabs that are in use, so that it cannot be given back.
  [[nodiscard]] std::uint64_t fragmented_bytes();
  /// The most that was so when the pool had to grow.
  [[nodiscard]] std::uint64_t peak_fragmented_bytes() const { return peak_fragmented_bytes_; }

 private:
  [[nodiscard]] std::size_t next_shared_slab_bytes(std::size_t block_bytes) const;
  bool add_slab(Lock& lock, std::size_t slab_bytes, std::size_t block_bytes);
  [[nodiscard]] std::optional<DeviceAddress> obtain(std::size_t bytes) const;
  void give_back(DeviceRange slab) const;

  const Backend& backend_;
  Kind kind_;
  std::uint64_t limit_;
  std::size_t shared_slab_bytes_;
  Arena arena_;
  /// Includes slabs that a thread is still obtaining or giving back.
  std::uint64_t reserved_bytes_ = 0;
  std::uint64_t peak_reserved_bytes_ = 0;
  std::uint64_t peak_fragmented_bytes_ = 0;
  Pager* pager_ = nullptr;
};

}  // namespace ferry
