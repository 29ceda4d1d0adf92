// Decides where a construct's new data goes: small pieces side by side in one block, the pack,
// and each large piece in a block of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mapping/block.hpp"
#include "mapping/plan.hpp"

namespace ferry {

/// Copying this much once more on the host costs less than one more call to a driver.
inline constexpr std::size_t largest_packed_piece = std::size_t{16} << 10U;
inline constexpr std::size_t pack_capacity = std::size_t{128} << 10U;

/// Bytes that must stay together on the device.
struct Piece {
  /// Its device address is congruent to `host.begin`, so that what is aligned stays aligned.
  HostRange host{};
  std::uint32_t alignment = 1;
  /// The mappings or arguments that lie in it. At 0 it needs no memory.
  std::uint32_t users = 1;
  /// Entry writes to it.
  bool sent = false;
  /// A table of arguments goes into the pack whatever its size.
  bool is_table = false;

  Block* block = nullptr;
  DeviceAddress device{};
};

/// With guards, the program's data has unused memory on both sides, where a stray access harms
/// nothing and cannot be taken for one to a neighbour.
enum class Spacing : std::uint8_t { tight, guarded };

class Layout {
 public:
  explicit Layout(Spacing spacing) : spacing_(spacing) {}
  void clear() {
    pieces_.clear();
    taken_.clear();
  }
  std::uint32_t add(const Piece& piece);
  Piece& operator[](std::uint32_t index) { return pieces_[index]; }

  /// Gives every piece its block and address, and sets `plan.pack`. On a shortfall it keeps no
  /// block, fills `plan.missing` and returns false.
  bool allocate(BlockSource& source, Plan& plan);
  /// Undoes that.
  void put_back(BlockSource& source);
  [[nodiscard]] const std::vector<Block*>& blocks() const { return taken_; }

 private:
  struct Slot {
    std::uint32_t piece;
    std::size_t offset;
  };

  void sort_into_pack(bool sent);
  Block* take(BlockSource& source, std::size_t bytes, Plan& plan);

  Spacing spacing_;
  std::vector<Piece> pieces_;
  std::vector<Slot> packed_;
  std::vector<std::uint32_t> alone_;
  std::vector<Block*> taken_;
  std::size_t pack_bytes_ = 0;
};

}  // namespace ferry
