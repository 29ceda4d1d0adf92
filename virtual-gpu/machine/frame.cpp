#include "virtual-gpu/machine/frame.hpp"

#include <algorithm>
#include <ranges>
#include <string>

#include "virtual-gpu/machine/fault.hpp"

namespace virtual_gpu::machine {

void CallStack::clear() {
  unused_.clear();
  for (const auto& frame : std::views::reverse(frames_)) unused_.push_back(frame.get());
}

Frame& CallStack::push(const Routine& routine, Frame* caller, Mask lanes,
                       std::uint64_t most_calls) {
  if (caller != nullptr && caller->depth >= most_calls) {
    throw Trap{FaultKind::stack_overflow, first_lane(lanes),
               "overflows its stack, " + std::to_string(most_calls) + " calls deep"};
  }
  if (unused_.empty()) unused_.push_back(frames_.emplace_back(std::make_unique<Frame>()).get());
  Frame& frame = *unused_.back();
  unused_.pop_back();

  const ptx::Function& function = *routine.function;
  frame.routine = &routine;
  frame.caller = caller;
  frame.depth = caller == nullptr ? 0 : caller->depth + 1;
  frame.lanes = lanes;
  if (frame.registers.size() < function.registers) {
    frame.registers.clear();
    frame.registers.resize(function.registers);
  }
  if (frame.predicates.size() < function.predicates) frame.predicates.resize(function.predicates);
  frame.predicates[ptx::always.index()] = all_lanes;

  const std::uint64_t unaligned = std::max<std::uint64_t>(function.local_alignment, 16) - 1;
  frame.local_begin = ((caller == nullptr ? 0 : caller->local_end) + unaligned) & ~unaligned;
  extend(frame, frame.local_begin + function.local_bytes, first_lane(lanes));
  return frame;
}

void CallStack::leave(Frame& frame, Mask lanes) {
  frame.lanes &= ~lanes;
  if (frame.lanes == 0) unused_.push_back(&frame);
}

void CallStack::extend(Frame& frame, std::uint64_t local_end, unsigned lane) {
  if (local_end > most_local_bytes) {
    throw Trap{FaultKind::stack_overflow, lane,
               "overflows its stack: it needs " + std::to_string(local_end) +
                   " bytes, and a thread can have " + std::to_string(most_local_bytes) +
                   ". Make large private arrays smaller, or map them"};
  }
  frame.local_end = (local_end + 7) / 8 * 8;
  if (local_.size() >= frame.local_end / 8) return;
  Lanes garbage{};
  garbage.fill(0x0101010101010101ULL * garbage_byte);
  local_.resize(frame.local_end / 8, garbage);
}

}  // namespace virtual_gpu::machine
