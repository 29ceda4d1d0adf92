#include "virtual-gpu/watch/block_watch.hpp"

#include <cstddef>
#include <cstring>
#include <utility>

#include "virtual-gpu/machine/handlers/handlers.hpp"

namespace virtual_gpu::watch {
namespace {

unsigned warps_of(const machine::Launch& launch) {
  return static_cast<unsigned>((machine::volume(launch.block) + machine::warp_size - 1) /
                               machine::warp_size);
}

/// Whether the values grow by the stride from each lane to the next.
bool has_stride(const machine::Lanes& values, std::uint64_t stride) {
  std::uint64_t strays = 0;
  std::uint64_t expected = values[0];
  for (unsigned lane = 0; lane < machine::warp_size; ++lane, expected += stride)
    strays |= values[lane] ^ expected;
  return strays == 0;
}

Operation::Shape shape_of(const machine::Lanes& addresses, Mask threads, unsigned bytes) {
  using enum Operation::Shape;
  if ((threads & (threads - 1)) == 0) return one_value;
  const std::uint64_t stride = addresses[1] - addresses[0];
  if (threads != machine::all_lanes || (stride != 0 && stride != bytes) ||
      !has_stride(addresses, stride))
    return scattered;
  return stride == 0 ? one_value : row;
}

}  // namespace

BlockWatch::BlockWatch(std::shared_ptr<LaunchWatch> launch, std::uint32_t block)
    : launch_(std::move(launch)),
      modes_(warps_of(launch_->launch)),
      clocks_(block, warps_of(launch_->launch), launch_->signals),
      memory_(*launch_, clocks_, block),
      synchronizer_(launch_->signals, clocks_, memory_, warps_of(launch_->launch)) {}

std::uint32_t BlockWatch::step_of(const machine::Core& core, const ptx::Instruction& instruction) {
  if (core.frame->routine != routine_) {
    routine_ = core.frame->routine;
    facts_ = &launch_->facts->of(*routine_);
  }
  const auto distance = reinterpret_cast<std::uintptr_t>(&instruction) -
                        reinterpret_cast<std::uintptr_t>(routine_->steps.data());
  return static_cast<std::uint32_t>(distance / sizeof(machine::Step));
}

std::uint32_t BlockWatch::programs_place(const machine::Frame& frame, std::uint32_t step) const {
  const RoutineFacts* facts = facts_;
  for (const machine::Frame* inner = &frame; facts->is_library && inner->caller != nullptr;
       inner = inner->caller) {
    facts = &launch_->facts->of(*inner->caller->routine);
    step = inner->call_step;
  }
  return facts->first_place + step;
}

bool BlockWatch::is_whole_warp(const machine::Core& core, const ptx::Instruction& instruction,
                               Mask lanes) {
  WarpMode& mode = modes_[core.warp->index];
  if (core.warp->soft_stack_bytes == 0) return mode.is_single = mode.is_single && lanes == 1;

  std::uint32_t mark = 0;
  const std::uint64_t offset = launch_->facts->simd_marks() + (sizeof mark * core.warp->index);
  if (offset + sizeof mark <= core.shared.size())
    std::memcpy(&mark, &core.shared[offset], sizeof mark);
  const auto lanes_differ = [&] {
    return lanes != machine::all_lanes || !has_stride(core.value(instruction.operands[1]), 0);
  };
  mode.has_pooled = mode.has_pooled && !lanes_differ();
  mode.is_in_simd = !mode.has_pooled &&
                    (mark != 0 || (facts_->may_hide_simd && (mode.is_in_simd || lanes_differ())));
  return !mode.is_in_simd;
}

void BlockWatch::access(machine::Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const std::uint32_t step = step_of(core, instruction);
  const Probe& probe = facts_->probes[step];
  if (probe.role == Role::team)
    return synchronizer_.carry_out_in_team(core, instruction, probe, lanes);
  // Or one thread would take all iterations, and race with nobody.
  if (probe.role == Role::dealing) core.end_turn();
  if (probe.role == Role::unwatched || probe.role == Role::dealing)
    return probe.handler(core, instruction, lanes);
  static const bool is_wide = machine::has_wide_vectors();
  if (is_wide) return watch_with_wide_vectors(core, instruction, step, lanes);
  watch(core, instruction, step, lanes);
}

void BlockWatch::watch_with_wide_vectors(machine::Core& core, const ptx::Instruction& instruction,
                                         std::uint32_t step, Mask lanes) {
  watch(core, instruction, step, lanes);
}

void BlockWatch::watch(machine::Core& core, const ptx::Instruction& instruction, std::uint32_t step,
                       Mask lanes) {
  const Probe& probe = facts_->probes[step];
  const machine::Lanes& bases = core.value(instruction.operands[1]);
  const std::uint64_t first = bases[machine::first_lane(lanes)] + instruction.immediate;
  const bool is_put_off = core.must_put_off_shared_stores && !instruction.is_volatile &&
                          instruction.opcode == ptx::Opcode::store &&
                          ptx::is_in(ptx::Window::shared, first);
  if (is_put_off || memory_.is_unwatched(instruction, first))
    return probe.handler(core, instruction, lanes);

  const bool is_whole = is_whole_warp(core, instruction, lanes);
  const Mask threads = is_whole ? lanes & -lanes : lanes;
  std::uint64_t all_bits = 0;
  machine::for_each_lane(threads, [&, offset = instruction.immediate](unsigned lane) {
    addresses_[lane] = bases[lane] + offset;
    all_bits |= addresses_[lane];
  });
  const unsigned bytes = ptx::bytes_of(instruction.type);
  // A misaligned access is about to fault.
  if ((all_bits & (bytes - 1)) != 0) return probe.handler(core, instruction, lanes);
  watch({core, instruction, probe, programs_place(*core.frame, step), core.warp->index, lanes,
         threads, is_whole, shape_of(bases, threads, bytes), addresses_});
}

/// A write is recorded before it is made, and a read after: so whoever sees a value on another host
/// thread also sees its record.
void BlockWatch::watch(const Operation& operation) {
  const Probe& probe = operation.probe;
  if (probe.role == Role::signal) {
    memory_.forget_operation();
    return synchronizer_.carry_out(operation, operation.threads);
  }
  if (operation.shape == Operation::Shape::row && probe.role == Role::plain &&
      synchronizer_.is_at_rest(operation.warp)) {
    if (const std::optional<Mask> signalled = memory_.try_row(operation)) {
      if (*signalled != 0 && probe.acquires) synchronizer_.read_signal(operation, *signalled);
      return;
    }
  }
  const Mask threads = memory_.locate(operation);
  if (threads == 0 || (probe.is_write_back && probe.role == Role::plain &&
                       operation.is_whole_warp && memory_.changes_nothing(operation)))
    return memory_.carry_out(operation);
  if (!probe.may_lock) synchronizer_.settle(operation.warp, threads);

  const bool synchronizes = probe.role == Role::atomic ||
                            (operation.writes() && synchronizer_.holds_locks(operation.warp) &&
                             synchronizer_.unlockers(operation) != 0);
  const bool is_plain_load = !synchronizes && !operation.writes();
  if (is_plain_load) memory_.carry_out(operation);
  const Mask signalled = record(operation, threads, !synchronizes && operation.writes());
  if (synchronizes) {
    synchronizer_.carry_out(operation, threads);
  } else if (!is_plain_load) {
    memory_.carry_out(operation);
  } else if (signalled != 0 && probe.acquires) {
    synchronizer_.read_signal(operation, signalled);
  }
}

Mask BlockWatch::record(const Operation& operation, Mask threads, bool compares_values) {
  const bool holds_locks = synchronizer_.holds_locks(operation.warp);
  Mask signalled = 0;
  for (Mask rest = threads; rest != 0;) {
    const Mask some = holds_locks ? rest & -rest : rest;
    const Locks locks =
        holds_locks ? synchronizer_.locks_of(operation.warp, machine::first_lane(some)) : 0;
    signalled |= memory_.record(operation, some, locks, compares_values);
    rest &= ~some;
  }
  return signalled;
}

/// OpenACC's vector loops end with a barrier, for which GCC has no instruction.
void BlockWatch::lanes_part(const machine::Core& core, const ptx::Instruction& branch) {
  const std::uint32_t step = step_of(core, branch);
  if (facts_->probes[step].role != Role::single_lane) return;
  modes_[core.warp->index].is_single = true;
  clocks_.meet(core.warp->index, machine::all_lanes);
}

void BlockWatch::lanes_meet(unsigned warp, const ptx::Instruction& instruction, Mask lanes) {
  WarpMode& mode = modes_[warp];
  if (lanes == machine::all_lanes) mode.is_single = false;
  mode.has_pooled =
      (mode.is_in_simd || mode.has_pooled) && instruction.opcode != ptx::Opcode::warp_barrier;
  mode.is_in_simd = false;
  clocks_.meet(warp, lanes);
}

void BlockWatch::arrive(unsigned warp, unsigned barrier) {
  modes_[warp] = {.barrier = barrier};
  if (barriers_.size() <= barrier) barriers_.resize(barrier + 1);
  synchronizer_.arrive(warp, barriers_[barrier]);
}

void BlockWatch::leave_barrier(unsigned warp) {
  clocks_.acquire(warp, barriers_[modes_[warp].barrier]);
}

}  // namespace virtual_gpu::watch
