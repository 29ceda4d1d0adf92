// Moves between registers, and predicates.
#include <functional>

#include "virtual-gpu/machine/handlers/handlers.hpp"

namespace virtual_gpu::machine {
namespace {

template <class Value>
struct Moves {
  using Unsigned = std::make_unsigned_t<Value>;

  static void extract(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const Lanes& from = core.value(instruction.operands[1]);
    Lanes& to = core.result(instruction.operands[0]);
    const std::uint64_t shift = instruction.immediate;
    for_each_lane(
        lanes, [&](unsigned lane) { to[lane] = to_bits(from_bits<Value>(from[lane] >> shift)); });
  }

  static void insert(Core& core, const ptx::Instruction& instruction, Mask lanes) {
    const Lanes& from = core.value(instruction.operands[1]);
    Lanes& to = core.result(instruction.operands[0]);
    const std::uint64_t shift = instruction.immediate;
    const std::uint64_t field = to_bits(from_bits<Unsigned>(~std::uint64_t{0})) << shift;
    for_each_lane(lanes, [&](unsigned lane) {
      to[lane] = (to[lane] & ~field) | (from[lane] << shift & field);
    });
  }

  static std::uint64_t join(Unsigned low, std::uint64_t high) {
    return high << (8 * sizeof(Value) % 64) | low;
  }
};

void select(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const Lanes& if_true = core.value(instruction.operands[1]);
  const Lanes& if_false = core.value(instruction.operands[2]);
  const std::uint64_t holds = core.predicate(instruction.operands[3]);
  Lanes& result = core.result(instruction.operands[0]);
  for_each_lane(lanes, [&](std::uint64_t lane) {
    const std::uint64_t chosen = -(holds >> lane & 1U);
    result[lane] = (if_true[lane] & chosen) | (if_false[lane] & ~chosen);
  });
}

template <class Connective>
void connect(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  const auto& operands = instruction.operands;
  core.set_predicate(operands[0], lanes,
                     Connective{}(core.predicate(operands[1]), core.predicate(operands[2])));
}

}  // namespace

Handler move_handler(const ptx::Instruction& instruction) {
  using ptx::Opcode;
  const ptx::Type type = as_integer(instruction.type);
  switch (instruction.opcode) {
    case Opcode::extract:
      return for_integer(type,
                         []<class Value>(Value) { return vectorised<Moves<Value>::extract>(); });
    case Opcode::insert:
      return for_integer(type, []<class Value>(Value) -> Handler { return Moves<Value>::insert; });
    case Opcode::join:
      return for_integer(
          type, []<class Value>(Value) -> Handler { return lanewise<Moves<Value>::join>; });
    case Opcode::select:
      return vectorised<select>();
    case Opcode::predicate_and:
      return connect<std::bit_and<>>;
    case Opcode::predicate_or:
      return connect<std::bit_or<>>;
    case Opcode::predicate_xor:
      return connect<std::bit_xor<>>;
    default:
      return nullptr;
  }
}

}  // namespace virtual_gpu::machine
