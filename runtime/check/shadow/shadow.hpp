// What the checker knows of each byte, by its address. Host and device memory share one address
// space, so one shadow serves both. Any thread may use it without a lock.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "mapping/address.hpp"

namespace ferry::check {

using Flags = std::uint8_t;

namespace flag {
/// Device memory that kernels may use.
inline constexpr Flags device = 1;
/// Host memory that is mapped.
inline constexpr Flags mapped = 2;
/// The other side has the same value, which a write here makes stale.
inline constexpr Flags shared = 4;
/// The other side has a newer value, or had one when the mapping ended.
inline constexpr Flags stale = 8;
/// Device memory that nothing has written, or a copy of such.
inline constexpr Flags unwritten = 16;
/// By the work in `queued_writers` or `queued_readers`, which may not have been waited for.
inline constexpr Flags queued_write = 32;
inline constexpr Flags queued_read = 64;
inline constexpr Flags queued = queued_write | queued_read;
/// On the virtual GPU: all of the page that starts here has been written.
inline constexpr Flags all_written = 128;
}  // namespace flag

/// New device memory is filled with it.
inline constexpr std::uint8_t poison = 0xa5;

/// Added to an address, it gives the shadow of a device value that lives at its host address.
inline constexpr HostAddress alias_offset = HostAddress{1} << 47U;

/// The shadow of 4 MiB. Only the pages that are touched take memory.
struct Chunk {
  static constexpr unsigned bits = 22;
  static constexpr std::size_t bytes = std::size_t{1} << bits;

  Flags flags[bytes];
  /// What a stale byte held when it became so. If it differs now, code that the checker cannot see
  /// has written it.
  std::uint8_t stale_values[bytes];
  /// For every 8 bytes: the low half of the address of the code that last wrote them.
  std::uint32_t writers[bytes / 8];
  /// For every 4 bytes.
  std::uint32_t queued_writers[bytes / 4];
  std::uint32_t queued_readers[bytes / 4];
};

inline constexpr std::size_t chunk_count = (2 * alias_offset) >> Chunk::bits;

/// Null until `start_shadow`.
[[gnu::visibility("hidden")]] extern std::atomic<Chunk*>* chunks;
void start_shadow();

/// Null if nothing there is of interest.
inline Chunk* find_chunk(HostAddress address) {
  return chunks[(address >> Chunk::bits) % chunk_count].load(std::memory_order_acquire);
}
Chunk& make_chunk(HostAddress address);

/// The shadow of one byte.
struct Cell {
  explicit Cell(HostAddress address) : index(address % Chunk::bytes) {
    Chunk* found = find_chunk(address);
    chunk = found != nullptr ? found : &make_chunk(address);
  }

  [[nodiscard]] Flags& flags() const { return chunk->flags[index]; }
  [[nodiscard]] std::uint8_t& stale_value() const { return chunk->stale_values[index]; }
  [[nodiscard]] std::uint32_t& writer() const { return chunk->writers[index / 8]; }
  [[nodiscard]] std::uint32_t& queued_writer() const { return chunk->queued_writers[index / 4]; }
  [[nodiscard]] std::uint32_t& queued_reader() const { return chunk->queued_readers[index / 4]; }
  /// How many bytes follow in its chunk, itself included.
  [[nodiscard]] std::size_t room() const { return Chunk::bytes - index; }

  Chunk* chunk;
  std::size_t index;
};

/// Sets `flags = flags & keep | add` for a range.
void change_flags(HostRange range, Flags keep, Flags add);
/// Sets them to 0, and gives whole pages back.
void clear_flags(HostRange range);

}  // namespace ferry::check
