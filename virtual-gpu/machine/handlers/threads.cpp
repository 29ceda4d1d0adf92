// What a thread knows of itself: its special registers and its stack.
#include <algorithm>
#include <chrono>
#include <string>

#include "virtual-gpu/machine/fault.hpp"
#include "virtual-gpu/machine/handlers/handlers.hpp"

namespace virtual_gpu::machine {
namespace {

using ptx::Special;

/// The clock ticks once a nanosecond, which is the rate that the driver reports.
std::uint64_t uniform_special(const Core& core, Special special, std::size_t axis, Mask lanes) {
  switch (special) {
    case Special::block_size:
      return core.launch.block.at(axis);
    case Special::block:
      return core.block_index.at(axis);
    case Special::grid_size:
      return core.launch.grid.at(axis);
    case Special::warp:
      return core.warp->index;
    case Special::multiprocessor:
      return core.block_number % core.launch.multiprocessors;
    case Special::multiprocessors:
      return core.launch.multiprocessors;
    case Special::active_lanes:
      return lanes;
    case Special::dynamic_shared_bytes:
      return core.launch.dynamic_shared_bytes;
    case Special::shared_bytes:
      return core.shared.size();
    default:
      return to_bits(
          std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  }
}

std::uint64_t lane_special(Special special, unsigned lane) {
  const Mask below = lane_bit(lane) - 1;
  switch (special) {
    case Special::lane_bit:
      return lane_bit(lane);
    case Special::lanes_below:
      return below;
    case Special::lanes_up_to:
      return below | lane_bit(lane);
    case Special::lanes_above:
      return ~(below | lane_bit(lane));
    case Special::lanes_from:
      return ~below;
    default:
      return lane;
  }
}

void read_special(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const auto special = instruction.as<Special>();
  Lanes& result = core.result(instruction.operands[0]);
  if (special == Special::thread) {
    const Lanes& index = core.warp->thread_index.at(instruction.immediate);
    for_each_lane(lanes, [&](unsigned lane) { result[lane] = index[lane]; });
  } else if (special == Special::lane ||
             (special >= Special::lane_bit && special <= Special::lanes_from)) {
    for_each_lane(lanes, [&](unsigned lane) { result[lane] = lane_special(special, lane); });
  } else {
    const std::uint64_t value = uniform_special(core, special, instruction.immediate, lanes);
    for_each_lane(lanes, [&](unsigned lane) { result[lane] = value; });
  }
}

void set_result(Core& core, const ptx::Instruction& instruction, Mask lanes, std::uint64_t value) {
  Lanes& result = core.result(instruction.operands[0]);
  for_each_lane(lanes, [&](unsigned lane) { result[lane] = value; });
}

void local_address(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  set_result(core, instruction, lanes, core.frame->local_begin + instruction.immediate);
}

/// Every lane gets as much as the one that wants most.
void allocate_local(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const Lanes& sizes = core.value(instruction.operands[1]);
  const std::uint64_t begin =
      (core.frame->local_end + instruction.immediate - 1) & -instruction.immediate;
  for_each_bit(lanes, [&](unsigned lane) {
    const std::uint64_t end = begin + std::min(sizes[lane], ptx::base_of(ptx::Window::shared));
    core.warp->stack.extend(*core.frame, std::max(end, core.frame->local_end), lane);
  });
  set_result(core, instruction, lanes, begin);
}

void save_stack(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  set_result(core, instruction, lanes, core.frame->local_end);
}

/// The frame's other lanes may still need what lies above.
void restore_stack(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  Frame& frame = *core.frame;
  if (lanes != frame.lanes) return;
  std::uint64_t end = frame.local_begin + frame.routine->function->local_bytes;
  for_each_bit(lanes, [&](unsigned lane) {
    end = std::max(end, core.value(instruction.operands[1])[lane]);
  });
  core.warp->stack.extend(frame, std::min(end, frame.local_end), first_lane(lanes));
}

void check_soft_stack(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const WarpState& warp = *core.warp;
  const unsigned lane = first_lane(lanes);
  // In a simd loop it points into local memory, whose addresses are higher than any other.
  const auto pointer = from_bits<std::int64_t>(core.value(instruction.operands[1])[lane]);
  if (warp.soft_stack_bytes == 0 || pointer >= from_bits<std::int64_t>(warp.soft_stack_limit))
    return;
  throw Trap{FaultKind::stack_overflow, lane,
             "overflows its stack of " + std::to_string(warp.soft_stack_bytes) +
                 " bytes. Make large private arrays smaller, or map them"};
}

void pause(Core& core, const ptx::Instruction& /*instruction*/, Mask /*lanes*/) {
  if (core.warp->spin.paused()) core.end_turn();
}

}  // namespace

Handler thread_handler(const ptx::Instruction& instruction) {
  switch (instruction.opcode) {
    case ptx::Opcode::special:
      return vectorised<read_special>();
    case ptx::Opcode::local_address:
      return local_address;
    case ptx::Opcode::allocate_local:
      return allocate_local;
    case ptx::Opcode::save_stack:
      return save_stack;
    case ptx::Opcode::restore_stack:
      return restore_stack;
    case ptx::Opcode::check_soft_stack:
      return check_soft_stack;
    case ptx::Opcode::pause:
      return pause;
    default:
      return nullptr;
  }
}

}  // namespace virtual_gpu::machine
