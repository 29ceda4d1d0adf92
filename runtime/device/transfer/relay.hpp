// The host's side of one pipelined copy. The data goes in chunks, which take turns in two buffers.
// One thread leads; it and its helpers copy slices of the chunks that it has opened.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "mapping/address.hpp"

namespace ferry {

class Relay {
 public:
  enum class Way : std::uint8_t { to_buffers, from_buffers };
  struct Chunk {
    std::size_t offset;
    std::size_t bytes;
    std::byte* buffer;
  };

  /// `buffers` has room for two chunks.
  Relay(Way way, HostRange data, void* buffers, std::size_t chunk_bytes);

  [[nodiscard]] std::size_t chunks() const { return chunks_; }
  Chunk operator[](std::size_t chunk) const;

  /// Lets the first `count` chunks be copied. At most two may be open and unfinished.
  void open(std::size_t count);
  /// Returns once the chunk is copied, with or without helpers. It must be the oldest open one.
  void finish(std::size_t chunk);
  /// Makes the helpers leave.
  void abandon();

  void help();

 private:
  /// False if all slices before that one are taken.
  bool copy_slice_before(std::size_t end);

  Way way_;
  HostRange data_;
  std::byte* buffers_;
  std::size_t chunk_bytes_;
  std::size_t chunks_;
  /// The slices of a chunk, the last one included, of which some may then be empty.
  std::size_t slices_;
  std::atomic<std::size_t> next_slice_{0};
  /// A word that the system can sleep on.
  std::atomic<std::uint32_t> open_chunks_{0};
  /// By buffer, over all its chunks so far.
  std::array<std::atomic<std::size_t>, 2> copied_slices_{};
};

}  // namespace ferry
