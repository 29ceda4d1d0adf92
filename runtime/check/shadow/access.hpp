// The program's reads and writes. Most need only the quick look that is here.
#pragma once

#include <cstring>

#include "runtime/check/shadow/thread.hpp"

namespace ferry::check {

enum class Kind : std::uint8_t {
  read,
  write,
  /// Atomic accesses cannot race.
  atomic_read,
  atomic_write,
};

/// `code` is the address after the hook's call.
void examine(HostRange range, Kind kind, HostAddress code);

/// For up to 8 bytes. At the very end of a chunk it takes other bytes for flags, which at worst
/// hides that one access.
template <class Word, bool writes>
[[gnu::always_inline]] inline void on_access(const void* pointer, const void* code) {
  const HostAddress address = host_address(pointer);
  const std::size_t index = address % Chunk::bytes;
  Chunk* chunk = find_chunk(address);
  if (chunk != nullptr) [[likely]] {
    Word flags = 0;
    std::memcpy(&flags, reinterpret_cast<const std::byte*>(chunk) + index, sizeof flags);
    if (static_cast<Word>((flags & (writes ? thread.write_mask : thread.read_mask)) ^
                          thread.expected) == 0) [[likely]] {
      if (writes && flags != 0)
        chunk->writers[index / 8] = static_cast<std::uint32_t>(host_address(code));
      return;
    }
  } else if (!thread.in_kernel) {
    return;
  }
  if (thread.is_in_kernels_frames(address)) return;
  examine({address, sizeof(Word)}, writes ? Kind::write : Kind::read, host_address(code));
}

inline void on_range(const void* pointer, std::size_t bytes, Kind kind, const void* code) {
  const HostRange range = HostRange::of(pointer, bytes);
  if (!range.empty() && range.valid()) examine(range, kind, host_address(code));
}

/// GCC's read of a whole array or struct, which a call of memcpy may follow.
void examine_aggregate(HostRange range, HostAddress code);

enum class LibraryUse : std::uint8_t {
  moves,
  computes,
  /// Whether queued work was in the way is for its caller to ask, before the write.
  has_written,
};
/// For a library that takes device pointers too, which then count for the device's copy.
void on_library_access(HostRange range, LibraryUse use, const char* verb, Site site);

/// A copy reads stale bytes like any other read, but only passes unwritten ones on.
void on_copy(void* to, const void* from, std::size_t bytes, const void* code);

}  // namespace ferry::check
