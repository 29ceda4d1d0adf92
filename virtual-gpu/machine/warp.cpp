#include "virtual-gpu/machine/warp.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "virtual-gpu/machine/fault_report.hpp"

namespace virtual_gpu::machine {
namespace {

using ptx::Opcode;
using State = Strand::State;

void number_threads(WarpState& state, const Extent& block) {
  Extent index = point_in(block, std::uint64_t{state.index} * warp_size);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    for (std::size_t axis = 0; axis < 3; ++axis) state.thread_index[axis][lane] = index[axis];
    for (std::size_t axis = 0; ++index[axis] == block[axis] && axis < 2; ++axis) index[axis] = 0;
  }
}

/// GCC's OpenMP kernels are given one array of stacks, and the size of each warp's.
void find_soft_stack(WarpState& state, const Core& core) {
  const std::vector<ptx::Parameter>& parameters = core.launch.kernel->function->parameters;
  const std::vector<std::uint64_t>& arguments = core.launch.arguments;
  state.soft_stack_limit = state.soft_stack_bytes = 0;
  if (parameters.size() != 3 || arguments.size() != 3 || parameters[1].name != "%stack") return;
  const std::uint64_t position =
      (std::uint64_t{core.block_index[0]} * core.launch.block[1]) + state.thread_index[1][0];
  state.soft_stack_bytes = arguments[2];
  state.soft_stack_limit = arguments[1] + (position * arguments[2]);
}

void copy_lanes(const Lanes& from, Lanes& to, Mask lanes) {
  for_each_lane(lanes, [&](unsigned lane) { to[lane] = from[lane]; });
}

}  // namespace

void Warp::start(Core& core, unsigned index) {
  const Launch& launch = core.launch;
  const std::uint64_t threads = volume(launch.block) - (std::uint64_t{index} * warp_size);
  live_ = threads >= warp_size ? all_lanes : lane_bit(static_cast<unsigned>(threads)) - 1;
  meeting_ = 0;
  state_.index = index;
  state_.spin = {};
  state_.stack.clear();
  number_threads(state_, launch.block);
  find_soft_stack(state_, core);
  try {
    Frame& frame = state_.stack.push(*launch.kernel, nullptr, live_, launch.most_calls);
    const std::vector<ptx::Operand>& registers = launch.kernel->function->argument_registers;
    for (std::size_t word = 0; word < registers.size(); ++word) {
      frame.registers[registers[word].index()].fill(launch.arguments.at(word));
    }
    strands_.start(frame);
  } catch (const Trap& trap) {
    Frame entry;
    entry.routine = launch.kernel;
    throw report(trap, core, index, {&entry, 0, live_});
  }
}

Warp::Pause Warp::run(Core& core) {
  core.warp = &state_;
  const std::int64_t steps = core.steps_left;
  const unsigned rank = state_.spin.groups_to_skip();
  const Mask favoured = rank == 0 ? 0 : strands_.lanes_of_rank(rank);
  Strand* strand = next_strand(core, favoured);
  for (; strand != nullptr && core.steps_left > 0; strand = next_strand(core, favoured)) {
    try {
      advance(core, *strand);
    } catch (const Trap& trap) {
      const auto all = strands_.all();
      throw report(trap, core, state_.index, *std::ranges::find_if(all, [&](const Strand& owner) {
                     return has_lane(owner.lanes, trap.lane);
                   }));
    }
  }
  state_.spin.end_turn(steps - core.steps_left, strands_.is_divergent());
  if (strand != nullptr) return Pause::turn_over;
  return live_ == 0 ? Pause::finished : Pause::at_barrier;
}

Strand* Warp::next_strand(Core& core, Mask favoured) {
  Strand* strand = strands_.choose(favoured);
  if (strand == nullptr && give_up_earliest_meeting(core)) strand = strands_.choose(favoured);
  return strand;
}

void Warp::advance(Core& core, Strand& strand) {
  core.enter(*strand.frame);
  const Step* const steps = strand.frame->routine->steps.data();
  const std::uint32_t meeting = strands_.next_meeting(strand);
  const Mask lanes = strand.lanes;
  std::uint32_t place = strand.step;
  do {
    const auto& [handler, instruction] = steps[place];
    const Mask active = lanes & core.predicate(instruction.guard);
    strand.step = place++;
    --core.steps_left;
    if (active == 0) continue;
    if (handler != nullptr) {
      handler(core, instruction, active);
    } else if (instruction.opcode == Opcode::branch && active == lanes) {
      place = static_cast<std::uint32_t>(instruction.immediate);
    } else {
      if (active != lanes) ++strands_.split(strand, lanes & ~active).step;
      return control(core, strand);
    }
  } while (place < meeting && core.steps_left > 0);
  if (!core.has_put_off_store) strand.step = place;
}

void Warp::control(Core& core, Strand& strand) {
  const ptx::Instruction& instruction = strand.instruction();
  switch (instruction.opcode) {
    case Opcode::branch:
      if (core.monitor != nullptr) core.monitor->lanes_part(core, instruction);
      strand.step = static_cast<std::uint32_t>(instruction.immediate);
      return;
    case Opcode::call:
      return call(core, strand);
    case Opcode::leave:
      if (strand.frame->caller != nullptr) return leave(core, strand);
      [[fallthrough]];
    case Opcode::exit:
      exit(strand);
      return complete_meetings(core);
    case Opcode::barrier:
      strand.state = State::waits_for_block;
      return;
    case Opcode::warp_barrier:
    case Opcode::shuffle:
    case Opcode::vote:
      return meet(core, strand);
    case Opcode::trap:
      throw Trap{FaultKind::trap, first_lane(strand.lanes),
                 "traps, as abort, STOP and failed assertions do"};
    default:
      throw unknown_instruction(core, instruction, first_lane(strand.lanes));
  }
}

void Warp::call(Core& core, Strand& strand) {
  const Program& program = *core.launch.program;
  const ptx::Instruction& instruction = strand.instruction();
  const ptx::CallSite& site = strand.frame->routine->function->call_sites[instruction.immediate];
  const Routine* callee = &program.routine(site.callee.index);
  if (site.callee.kind != ptx::Symbol::Kind::function) {
    const Lanes& addresses = core.value(instruction.operands[1]);
    const std::uint64_t address = addresses[first_lane(strand.lanes)];
    const Mask others =
        lanes_where(strand.lanes, [&](auto lane) { return addresses[lane] != address; });
    if (others != 0) strands_.split(strand, others);
    callee = program.routine_at(address);
    if (callee == nullptr) throw invalid_call(address, first_lane(strand.lanes));
  }
  if (callee->steps.empty()) {
    if (callee->system_call == nullptr) throw missing_function(*callee, first_lane(strand.lanes));
    for_each_bit(strand.lanes, [&](unsigned lane) { callee->system_call(core, site, lane); });
    ++strand.step;
    return;
  }
  Frame& frame = state_.stack.push(*callee, strand.frame, strand.lanes, core.launch.most_calls);
  const std::vector<ptx::Operand>& registers = callee->function->argument_registers;
  for (std::size_t word = 0; word < std::min(registers.size(), site.arguments.size()); ++word) {
    frame.registers[registers[word].index()] = core.value(site.arguments[word]);
  }
  frame.call_step = strand.step;
  strand = {&frame, 0, strand.lanes};
}

void Warp::leave(Core& core, Strand& strand) {
  Frame& frame = *strand.frame;
  Frame& caller = *frame.caller;
  const ptx::Instruction& instruction = caller.routine->steps[frame.call_step].instruction;
  const std::vector<ptx::Operand>& wanted =
      caller.routine->function->call_sites[instruction.immediate].results;
  const std::vector<ptx::Operand>& given = frame.routine->function->result_registers;
  for (std::size_t word = 0; word < std::min(wanted.size(), given.size()); ++word) {
    copy_lanes(core.value(given[word]), caller.registers[wanted[word].index()], strand.lanes);
  }
  state_.stack.leave(frame, strand.lanes);
  strand = {&caller, frame.call_step + 1, strand.lanes};
}

void Warp::exit(Strand& strand) {
  for (Frame* frame = strand.frame; frame != nullptr; frame = frame->caller) {
    state_.stack.leave(*frame, strand.lanes);
  }
  live_ &= ~std::exchange(strand.lanes, 0);
}

void Warp::meet(Core& core, Strand& strand) {
  const ptx::Instruction& instruction = strand.instruction();
  exchange_.offer(core, instruction, strand.lanes);
  if ((Exchange::members(core, instruction, strand.lanes) & live_ & ~strand.lanes) == 0) {
    return finish_meeting(core, strand, strand.lanes);
  }
  strand.state = State::waits_for_lanes;
  meeting_ |= strand.lanes;
  complete_meetings(core);
}

Mask Warp::lanes_waiting_in(Opcode opcode) const {
  Mask lanes = 0;
  for (const Strand& strand : strands_.all()) {
    if (strand.state == State::waits_for_lanes && strand.instruction().opcode == opcode) {
      lanes |= strand.lanes;
    }
  }
  return lanes;
}

void Warp::complete_meetings(Core& core) {
  if (meeting_ == 0) return;
  for (const Opcode opcode : {Opcode::warp_barrier, Opcode::shuffle, Opcode::vote}) {
    const Mask present = lanes_waiting_in(opcode);
    for (Strand& strand : strands_.all()) {
      if ((strand.lanes & present) == 0) continue;
      core.enter(*strand.frame);
      if ((Exchange::members(core, strand.instruction(), strand.lanes) & live_ & ~present) == 0) {
        finish_meeting(core, strand, present);
      }
    }
  }
}

/// GCC names all 32 lanes even where some are known to be elsewhere, and GPUs let that pass.
bool Warp::give_up_earliest_meeting(Core& core) {
  if (meeting_ == 0) return false;
  Strand* earliest = nullptr;
  for (Strand& strand : strands_.all()) {
    if (strand.state != State::waits_for_lanes) continue;
    if (earliest == nullptr || is_earlier(strand, *earliest)) earliest = &strand;
  }
  if (earliest == nullptr) return false;
  core.enter(*earliest->frame);
  try {
    finish_meeting(core, *earliest, lanes_waiting_in(earliest->instruction().opcode));
  } catch (const Trap& trap) {
    throw report(trap, core, state_.index, *earliest);
  }
  return true;
}

void Warp::finish_meeting(Core& core, Strand& strand, Mask present) {
  const ptx::Instruction& instruction = strand.instruction();
  const Mask members = Exchange::members(core, instruction, strand.lanes) & live_;
  exchange_.take(core, instruction, strand.lanes, present, members & ~present);
  if (core.monitor != nullptr) {
    const Mask met = strand.lanes | (members & present);
    core.monitor->lanes_meet(state_.index, instruction, met == live_ ? all_lanes : met);
  }
  meeting_ &= ~strand.lanes;
  strand.state = State::ready;
  ++strand.step;
}

Arrival Warp::arrival(Core& core) {
  Arrival arrival;
  for (const Strand& strand : strands_.all()) {
    core.enter(*strand.frame);
    const ptx::Instruction& instruction = strand.instruction();
    const unsigned lane = first_lane(strand.lanes);
    const auto barrier = from_bits<unsigned>(core.value(instruction.operands[1])[lane]);
    if (barrier >= barrier_count) {
      throw fault_at_barrier(core,
                             "waits at barrier " + std::to_string(barrier) + ", which no GPU has");
    }
    if (arrival.tally.threads > 0 && barrier != arrival.barrier) {
      throw fault_at_barrier(core, "waits at barrier " + std::to_string(arrival.barrier) +
                                       ", and others of its warp at barrier " +
                                       std::to_string(barrier) + ": a deadlock");
    }
    arrival.barrier = barrier;
    arrival.expected_threads = from_bits<unsigned>(core.value(instruction.operands[2])[lane]);
    arrival.waits = arrival.waits || instruction.as<ptx::Barrier>() != ptx::Barrier::arrive;
    arrival.tally.threads += static_cast<unsigned>(std::popcount(strand.lanes));
    arrival.tally.ayes += static_cast<unsigned>(
        std::popcount(strand.lanes & core.predicate(instruction.operands[3])));
  }
  return arrival;
}

void Warp::leave_barrier(Core& core, Tally tally) {
  for (Strand& strand : strands_.all()) {
    const ptx::Instruction& instruction = strand.instruction();
    const auto kind = instruction.as<ptx::Barrier>();
    core.enter(*strand.frame);
    if (kind == ptx::Barrier::count) {
      Lanes& result = core.result(instruction.operands[0]);
      for_each_bit(strand.lanes, [&](unsigned lane) { result[lane] = tally.ayes; });
    } else if (kind == ptx::Barrier::all || kind == ptx::Barrier::any) {
      const bool holds = tally.ayes >= (kind == ptx::Barrier::all ? tally.threads : 1);
      core.set_predicate(instruction.operands[0], strand.lanes, holds ? all_lanes : 0);
    }
    strand.state = State::ready;
    ++strand.step;
  }
}

Fault Warp::fault_at_barrier(const Core& core, const std::string& deed) const {
  const Strand& strand = strands_.all().front();
  return report({FaultKind::deadlock, first_lane(strand.lanes), deed}, core, state_.index, strand);
}

}  // namespace virtual_gpu::machine
