#include "virtual-gpu/machine/exchange.hpp"

#include <string>

#include "virtual-gpu/machine/fault.hpp"

namespace virtual_gpu::machine {
namespace {

/// The lane to read from, or -1 if that is out of bounds.
int source_lane(ptx::Shuffle kind, unsigned own_lane, std::uint64_t operand, std::uint64_t bounds) {
  const auto lane = static_cast<int>(own_lane);
  const auto distance = static_cast<int>(operand & 31U);
  const auto segment = static_cast<int>(bounds >> 8U & 31U);
  const int limit = (lane & segment) | (static_cast<int>(bounds & 31U) & ~segment);
  int source = (lane & segment) | (distance & ~segment);
  if (kind == ptx::Shuffle::up) return lane - distance >= limit ? lane - distance : -1;
  if (kind == ptx::Shuffle::down) source = lane + distance;
  if (kind == ptx::Shuffle::butterfly) source = lane ^ distance;
  return source <= limit ? source : -1;
}

[[noreturn]] void wait_in_vain(unsigned lane, unsigned absent_lane) {
  throw Trap{FaultKind::deadlock, lane,
             "waits for lane " + std::to_string(absent_lane) +
                 " of its warp, which waits elsewhere: a deadlock"};
}

}  // namespace

Mask Exchange::members(const Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const Lanes& masks = core.value(instruction.operands[ptx::members_operand]);
  if (instruction.operands[ptx::members_operand].is_constant()) return from_bits<Mask>(masks[0]);
  Mask all = 0;
  for_each_bit(lanes, [&](unsigned lane) { all |= from_bits<Mask>(masks[lane]); });
  return all;
}

void Exchange::offer(const Core& core, const ptx::Instruction& instruction, Mask lanes) {
  if (instruction.opcode == ptx::Opcode::shuffle) {
    const Lanes& offered = core.value(instruction.operands[1]);
    for_each_lane(lanes, [&](unsigned lane) { values_[lane] = offered[lane]; });
  } else if (instruction.opcode == ptx::Opcode::vote) {
    votes_ = (votes_ & ~lanes) | (core.predicate(instruction.operands[1]) & lanes);
  }
}

void Exchange::take(Core& core, const ptx::Instruction& instruction, Mask lanes, Mask present,
                    Mask absent) const {
  if (instruction.opcode == ptx::Opcode::shuffle) return shuffle(core, instruction, lanes, absent);
  if (instruction.opcode != ptx::Opcode::vote) return;
  if (absent != 0) wait_in_vain(first_lane(lanes), first_lane(absent));
  vote(core, instruction, lanes, present);
}

void Exchange::shuffle(Core& core, const ptx::Instruction& instruction, Mask lanes,
                       Mask absent) const {
  const auto kind = instruction.as<ptx::Shuffle>();
  const Lanes& operands = core.value(instruction.operands[2]);
  const Lanes& bounds = core.value(instruction.operands[3]);
  Lanes& result = core.result(instruction.operands[0]);
  Mask in_bounds = 0;
  for_each_bit(lanes, [&](unsigned lane) {
    const int found = source_lane(kind, lane, operands[lane], bounds[lane]);
    const unsigned source = found < 0 ? lane : static_cast<unsigned>(found);
    if (has_lane(absent, source)) wait_in_vain(lane, source);
    if (found >= 0) in_bounds |= lane_bit(lane);
    result[lane] = values_[source];
  });
  core.set_predicate(instruction.operands[5], lanes, in_bounds);
}

void Exchange::vote(Core& core, const ptx::Instruction& instruction, Mask lanes,
                    Mask present) const {
  const auto kind = instruction.as<ptx::Vote>();
  const Lanes& masks = core.value(instruction.operands[ptx::members_operand]);
  Mask holds = 0;
  for_each_bit(lanes, [&](unsigned lane) {
    const Mask voters = from_bits<Mask>(masks[lane]) & present;
    const Mask ayes = votes_ & voters;
    if (kind == ptx::Vote::ballot) core.result(instruction.operands[0])[lane] = ayes;
    if (kind == ptx::Vote::any ? ayes != 0
                               : ayes == voters || (kind == ptx::Vote::uniform && ayes == 0)) {
      holds |= lane_bit(lane);
    }
  });
  if (kind != ptx::Vote::ballot) core.set_predicate(instruction.operands[0], lanes, holds);
}

}  // namespace virtual_gpu::machine
