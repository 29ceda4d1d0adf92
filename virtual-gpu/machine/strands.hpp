// Where a warp's lanes are. Lanes at the same place in the same call form a strand, and run in lock
// step. The earliest strand runs first, which joins them again: see ptx/block_order.hpp.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "virtual-gpu/machine/frame.hpp"

namespace virtual_gpu::machine {

struct Strand {
  /// One that waits is still at the instruction that made it wait.
  enum class State : std::uint8_t { ready, waits_for_lanes, waits_for_block };

  Frame* frame;
  std::uint32_t step;
  /// With none, it is dropped at the next choice.
  Mask lanes;
  State state = State::ready;

  [[nodiscard]] const ptx::Instruction& instruction() const {
    return frame->routine->steps[step].instruction;
  }
};

/// Lanes inside a call are earlier than those at it or after it.
bool is_earlier(const Strand& left, const Strand& right);

class Strands {
 public:
  Strands() { strands_.reserve(std::size_t{2} * warp_size); }

  void start(Frame& frame) { strands_.assign({{&frame, 0, frame.lanes}}); }
  /// Moves some of a strand's lanes to a new one at the same place. References stay valid.
  Strand& split(Strand& strand, Mask lanes);

  /// The earliest that is ready, with all that are at its place joined to it; null if none is. One
  /// that has a favoured lane goes first.
  Strand* choose(Mask favoured);
  /// The lanes of the ready strand that has that many earlier ones, counting round.
  [[nodiscard]] Mask lanes_of_rank(unsigned rank) const;
  /// The next step at which the strand would meet another; past the function's end if there is
  /// none.
  [[nodiscard]] std::uint32_t next_meeting(const Strand& strand) const;

  [[nodiscard]] bool is_divergent() const { return strands_.size() > 1; }
  [[nodiscard]] std::span<Strand> all() { return strands_; }
  [[nodiscard]] std::span<const Strand> all() const { return strands_; }

 private:
  std::vector<Strand> strands_;
};

}  // namespace virtual_gpu::machine
