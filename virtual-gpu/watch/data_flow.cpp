#include "virtual-gpu/watch/data_flow.hpp"

#include <algorithm>
#include <iterator>

namespace virtual_gpu::watch {
namespace {

using ptx::Opcode;

bool sets_predicate(const ptx::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return (opcode >= Opcode::less && opcode <= Opcode::ordered) || opcode == Opcode::classify ||
         (opcode >= Opcode::predicate_and && opcode <= Opcode::predicate_xor) ||
         (opcode == Opcode::vote && instruction.as<ptx::Vote>() != ptx::Vote::ballot) ||
         (opcode == Opcode::barrier && instruction.as<ptx::Barrier>() != ptx::Barrier::count);
}

bool sets_register(const ptx::Instruction& instruction) {
  return instruction.opcode != Opcode::store && !sets_predicate(instruction) &&
         instruction.operands[0] != ptx::Operand{};
}

/// An instruction that may keep some of its result's old value counts as reading that.
bool reads_value(const ptx::Instruction& instruction, unsigned operand) {
  const Opcode opcode = instruction.opcode;
  if (operand == 0) {
    return opcode == Opcode::store ||
           (sets_register(instruction) &&
            (opcode == Opcode::insert || instruction.guard != ptx::always));
  }
  if (opcode == Opcode::select || opcode == Opcode::barrier) return operand != 3;
  if (opcode == Opcode::vote) return operand != 1;
  if (opcode == Opcode::shuffle) return operand != 5;
  return opcode < Opcode::predicate_and || opcode > Opcode::predicate_xor;
}

bool is_move(const ptx::Instruction& instruction) {
  return instruction.opcode == Opcode::extract && instruction.immediate == 0;
}

bool is_swap(const ptx::Instruction& instruction) {
  return instruction.opcode == Opcode::atomic &&
         instruction.as<ptx::Atomic>() == ptx::Atomic::compare_exchange;
}

std::uint64_t mix(std::uint64_t key, std::uint64_t value) {
  key = (key ^ value) * 0x9e3779b97f4a7c15U;
  return key ^ (key >> 29U);
}

std::vector<std::uint32_t> find_block_starts(const machine::Routine& routine) {
  std::vector<std::uint32_t> starts(routine.steps.size() + 1);
  for (std::uint32_t step = 0; step < routine.steps.size(); ++step) {
    const ptx::Instruction& instruction = routine.steps[step].instruction;
    if (instruction.opcode != Opcode::branch) continue;
    starts.at(instruction.immediate) = static_cast<std::uint32_t>(instruction.immediate);
    if (instruction.guard == ptx::always) starts[step + 1] = step + 1;
  }
  for (std::size_t step = 1; step < starts.size(); ++step)
    starts[step] = std::max(starts[step], starts[step - 1]);
  return starts;
}

}  // namespace

DataFlow::DataFlow(const machine::Routine& routine)
    : routine_(routine),
      block_starts_(find_block_starts(routine)),
      near_uses_(routine.steps.size()),
      keys_(routine.steps.size()),
      definitions_(routine.function->registers),
      far_uses_(routine.function->registers) {
  for (std::uint32_t step = 0; step < routine.steps.size(); ++step) {
    if (sets_register(at(step))) definitions_.at(at(step).operands[0].index()).push_back(step);
  }
  for (std::uint32_t step = 0; step < routine.steps.size(); ++step) {
    const ptx::Instruction& instruction = at(step);
    std::uint64_t key =
        mix(mix(static_cast<std::uint64_t>(instruction.opcode), instruction.variant),
            instruction.immediate);
    for (unsigned operand = 0; operand < instruction.operands.size(); ++operand) {
      if (!reads_value(instruction, operand)) continue;
      note_use({step, operand}, instruction.operands[operand]);
      key = mix(key, key_of(step, instruction.operands[operand]));
    }
    keys_[step] = is_move(instruction) ? key_of(step, instruction.operands[1]) : key;
    if (instruction.opcode == Opcode::call) {
      for (const ptx::Operand value : routine.function->call_sites[instruction.immediate].arguments)
        note_use({step, passed_on}, value);
    } else if (instruction.opcode == Opcode::leave) {
      for (const ptx::Operand value : routine.function->result_registers)
        note_use({step, passed_on}, value);
    }
  }
}

void DataFlow::note_use(Use use, ptx::Operand value) {
  if (value.is_constant() || value == ptx::Operand{}) return;
  const std::optional<std::uint32_t> definition = near_definition(use.step, value);
  (definition ? near_uses_[*definition] : far_uses_.at(value.index())).push_back(use);
}

std::optional<std::uint32_t> DataFlow::near_definition(std::uint32_t step,
                                                       ptx::Operand value) const {
  const std::vector<std::uint32_t>& all = definitions_.at(value.index());
  const auto later = std::ranges::lower_bound(all, step);
  if (later == all.begin() || *std::prev(later) < block_starts_[step]) return {};
  return *std::prev(later);
}

std::vector<DataFlow::Use> DataFlow::uses_of(std::uint32_t step) const {
  std::vector<Use> uses = near_uses_[step];
  if (sets_register(at(step)))
    std::ranges::copy(far_uses_[at(step).operands[0].index()], std::back_inserter(uses));
  return uses;
}

std::uint64_t DataFlow::key_of(std::uint32_t step, ptx::Operand value) const {
  if (value.is_constant()) return mix(1, value.index());
  if (const auto definition = near_definition(step, value)) return keys_[*definition];
  const std::vector<std::uint32_t>& all = definitions_.at(value.index());
  return all.size() == 1 && all.front() < step ? keys_[all.front()] : mix(2, value.index());
}

std::uint64_t DataFlow::address_key(std::uint32_t step) const {
  return mix(key_of(step, at(step).operands[1]), at(step).immediate);
}

const ptx::Instruction* DataFlow::origin_of(std::uint32_t step, unsigned operand) const {
  for (ptx::Operand value = at(step).operands.at(operand); !value.is_constant();
       value = at(step).operands[1]) {
    const std::vector<std::uint32_t>& all = definitions_.at(value.index());
    const auto later = std::ranges::lower_bound(all, step);
    if (later == all.begin()) break;
    step = *std::prev(later);
    if (!is_move(at(step))) return &at(step);
  }
  return nullptr;
}

bool DataFlow::accumulates(std::uint32_t step) const {
  const ptx::Instruction* origin = origin_of(step, 0);
  return origin != nullptr && origin->opcode != Opcode::load &&
         std::ranges::any_of(definitions_[origin->operands[0].index()],
                             [&](std::uint32_t other) { return at(other).opcode == Opcode::load; });
}

/// It compares what a swap found with what it expected.
bool DataFlow::ends_swap_loop(std::uint32_t step, const std::vector<std::uint32_t>& reached) const {
  const ptx::Instruction& test = at(step);
  const auto is_reached = [&](ptx::Operand value) {
    return std::ranges::any_of(
        reached, [&](std::uint32_t definition) { return at(definition).operands[0] == value; });
  };
  return (test.opcode == Opcode::equal || test.opcode == Opcode::less_or_greater) &&
         is_reached(test.operands[1]) && is_reached(test.operands[2]);
}

DataFlow::Fate DataFlow::fate_of(std::uint32_t step) const {
  // Updates are short, and so is the time that this may take.
  constexpr std::size_t most_reached = 64;
  const std::uint64_t address = address_key(step);
  Fate fate;
  std::vector<std::uint32_t> reached{step};
  std::vector<std::uint32_t> tests;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (next == most_reached) return {true, fate.feeds_swap};
    for (const auto [user, operand] : uses_of(reached[next])) {
      const ptx::Instruction& instruction = at(user);
      const bool is_access = ptx::touches_memory(instruction.opcode);
      const bool stays = is_access && operand != 1 && address_key(user) == address;
      fate.feeds_swap |= stays && is_swap(instruction) && operand == 2;
      if (operand == passed_on || (is_access && !stays)) {
        fate.is_consumed = true;
      } else if (sets_predicate(instruction)) {
        tests.push_back(user);
      } else if (sets_register(instruction) && std::ranges::count(reached, user) == 0) {
        reached.push_back(user);
      }
    }
  }
  fate.is_consumed |= std::ranges::any_of(tests, [&](std::uint32_t test) {
    return !fate.feeds_swap || !ends_swap_loop(test, reached);
  });
  return fate;
}

}  // namespace virtual_gpu::watch
