#include "mapping/layout.hpp"

#include <algorithm>
#include <bit>

namespace ferry {
namespace {

std::size_t modulus(const Piece& piece) { return std::max<std::size_t>(piece.alignment, 16); }
std::size_t skew(const Piece& piece) { return piece.host.begin % modulus(piece); }

std::size_t guard_bytes(const Piece& piece) {
  return align_up(std::clamp<std::size_t>(piece.host.size, 1024, std::size_t{16} << 20U),
                  block_alignment);
}

/// Arrays start on a block boundary, for coalesced access. Less is enough for smaller pieces, but
/// compilers do not always state an alignment, and a type's can be as large as its size.
std::size_t start_alignment(const Piece& piece) {
  return std::max(modulus(piece), std::min(std::bit_floor(piece.host.size), block_alignment));
}

}  // namespace

std::uint32_t Layout::add(const Piece& piece) {
  pieces_.push_back(piece);
  return static_cast<std::uint32_t>(pieces_.size() - 1);
}

void Layout::sort_into_pack(bool sent) {
  for (std::uint32_t index = 0; index < pieces_.size(); ++index) {
    const Piece& piece = pieces_[index];
    if (piece.users == 0 || piece.sent != sent) continue;
    const std::size_t offset = align_up(pack_bytes_, start_alignment(piece)) + skew(piece);
    const bool fits = spacing_ == Spacing::tight && piece.host.size <= largest_packed_piece &&
                      piece.alignment <= block_alignment &&
                      offset + piece.host.size <= pack_capacity;
    if (fits || piece.is_table) {
      packed_.push_back({index, offset});
      pack_bytes_ = offset + piece.host.size;
    } else {
      alone_.push_back(index);
    }
  }
}

Block* Layout::take(BlockSource& source, std::size_t bytes, Plan& plan) {
  Block* block = source.take(bytes);
  if (block == nullptr) {
    plan.missing.push_back(bytes);
  } else {
    taken_.push_back(block);
    if (plan.keeps_record) plan.record.allocated.push_back({block->address, bytes});
  }
  return block;
}

bool Layout::allocate(BlockSource& source, Plan& plan) {
  if (pieces_.empty()) return true;
  packed_.clear();
  alone_.clear();
  pack_bytes_ = 0;
  sort_into_pack(true);
  const std::size_t sent_bytes = pack_bytes_;
  sort_into_pack(false);

  if (Block* pack = packed_.empty() ? nullptr : take(source, pack_bytes_, plan)) {
    plan.pack = {pack->address, sent_bytes};
    plan.pack_is_table = packed_.size() == 1 && pieces_[packed_.front().piece].is_table;
    if (sent_bytes > 0)
      plan.filled.push_back({pack->address, align_up(sent_bytes, block_alignment)});
    for (const Slot& slot : packed_) {
      pieces_[slot.piece].block = pack;
      pieces_[slot.piece].device = pack->address + slot.offset;
    }
  }
  for (const std::uint32_t index : alone_) {
    Piece& piece = pieces_[index];
    const std::size_t slack = std::max(modulus(piece), block_alignment) - block_alignment;
    const std::size_t guard = spacing_ == Spacing::guarded ? guard_bytes(piece) : 0;
    piece.block = take(source, (2 * guard) + slack + skew(piece) + piece.host.size, plan);
    if (piece.block == nullptr) continue;
    if (piece.sent) plan.filled.push_back({piece.block->address, piece.block->size});
    piece.device =
        DeviceAddress{align_up(bits(piece.block->address) + guard, modulus(piece)) + skew(piece)};
  }

  if (plan.missing.empty()) return true;
  put_back(source);
  return false;
}

void Layout::put_back(BlockSource& source) {
  for (Block* block : taken_) source.put_back(*block);
}

}  // namespace ferry
