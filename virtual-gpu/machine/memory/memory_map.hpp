// The memory that kernels may touch. A device address is the host's address of the same bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace virtual_gpu::machine {

/// One bit for each device.
using DeviceSet = std::uint64_t;
constexpr DeviceSet every_device = ~DeviceSet{0};

/// What a GPU's memory holds before anything is written, so that relying on zeros shows.
constexpr int garbage_byte = 0xa5;

struct Region {
  enum class Kind : std::uint8_t {
    allocation,
    mapped,
    variable,
    heap,
    managed,
    pinned,
    registered
  };

  std::uint64_t begin;
  std::uint64_t bytes;
  Kind kind;
  /// The device that it belongs to, or all if it is the host's.
  DeviceSet devices;
  /// Owns the bytes. So a kernel that races with their release touches nothing else.
  std::shared_ptr<void> storage{};
  /// A variable's.
  std::string name{};

  [[nodiscard]] bool is_host_memory() const {
    return kind == Kind::pinned || kind == Kind::registered;
  }
  /// Compilers update small values through the word that holds them.
  [[nodiscard]] std::uint64_t reachable_bytes() const {
    return ((begin + bytes + 7) & ~7ULL) - begin;
  }
};

/// Safe to use from any thread.
class MemoryMap {
 public:
  void add(Region region);
  /// False if no region starts there.
  bool remove(std::uint64_t begin);
  /// The last region that starts at or below the address, and the first above it. May be null.
  [[nodiscard]] std::shared_ptr<const Region> at_or_below(std::uint64_t address) const;
  [[nodiscard]] std::shared_ptr<const Region> above(std::uint64_t address) const;
  /// Null unless a region holds the address.
  [[nodiscard]] std::shared_ptr<const Region> holding(std::uint64_t address) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<const Region>> regions_;
};

/// Pages of zeros, with a gap after them that belongs to no region. Null if the host has no more.
std::shared_ptr<void> map_pages(std::uint64_t bytes);
/// Fills the first few MiB, which is where a program that forgets to write would look.
void fill_with_garbage(void* memory, std::uint64_t bytes);

}  // namespace virtual_gpu::machine
