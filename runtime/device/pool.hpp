// An arena together with the plugin calls that give it slabs and take them back. Guarded by the
// device's mutex, which it releases around those calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/device/backend.hpp"
#include "runtime/memory/arena.hpp"

namespace ferry {

class Pool {
 public:
  enum class Kind : std::uint8_t { device_memory, staging };

  /// Staging blocks up to this size come from shared slabs.
  static constexpr std::size_t staging_piece_bytes = std::size_t{256} << 10U;

  Pool(const Backend& backend, Kind kind, std::optional<std::uint64_t> limit);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  /// No queued work may use the memory any more.
  ~Pool();

  Arena& arena() { return arena_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }

  /// Obtains slabs for blocks of these sizes. False if the limit or the plugin refuses one.
  bool grow(Lock& lock, std::span<const std::size_t> sizes);
  /// Gives idle slabs back until at most `keep_bytes` of them are left.
  void trim(Lock& lock, std::size_t keep_bytes);

  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  [[nodiscard]] std::uint64_t reserved_bytes() const { return reserved_bytes_; }

 private:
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
};

}  // namespace ferry
