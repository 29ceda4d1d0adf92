#include "virtual-gpu/ptx/lowering/emitter.hpp"

#include <algorithm>
#include <utility>

namespace virtual_gpu::ptx {
namespace {

std::uint32_t grow(std::uint32_t& total, std::uint64_t count, const Function& function) {
  constexpr std::uint32_t most_registers = 1U << 21U;
  if (count > most_registers - total) throw Error(function.name + " has too many registers");
  return std::exchange(total, total + static_cast<std::uint32_t>(count));
}

}  // namespace

Emitter::Emitter(Function& function, ModuleBuilder& builder)
    : function_(function), builder_(builder) {
  function.registers = carry().index() + 1;
  function.predicates = unwanted_predicate.index() + 1;
}

void Emitter::begin_statement(Operand guard) {
  guard_ = guard;
  temporaries_.used = temporary_predicates_.used = 0;
}

Instruction& Emitter::emit(Opcode opcode, Type type, std::initializer_list<Operand> operands,
                           std::uint64_t immediate) {
  Instruction& instruction = function_.instructions.emplace_back(Instruction{
      .opcode = opcode, .type = type, .guard = guard_, .immediate = immediate, .source = source_});
  std::ranges::copy(operands, instruction.operands.begin());
  return instruction;
}

Operand Emitter::compute(Opcode opcode, Type type, std::initializer_list<Operand> inputs,
                         std::uint64_t immediate) {
  const Operand result = temporary();
  std::ranges::copy(inputs, emit(opcode, type, {result}, immediate).operands.begin() + 1);
  return result;
}

void Emitter::move(Operand to, Operand from, Type type) { emit(Opcode::extract, type, {to, from}); }

void Emitter::convert(Operand to, Type to_type, Operand from, Type from_type, Rounding rounding) {
  Instruction& conversion = emit(Opcode::convert, to_type, {to, from});
  conversion.source_type = from_type;
  conversion.rounding = rounding;
}

Operand Emitter::constant(std::uint64_t value, Symbol symbol) {
  return builder_.constant({value, symbol});
}

Operand Emitter::temporary() {
  auto& [all, used] = temporaries_;
  if (used == all.size()) all.push_back(Operand::in_register(add_registers(1)));
  return all[used++];
}

Operand Emitter::temporary_predicate() {
  auto& [all, used] = temporary_predicates_;
  if (used == all.size()) all.push_back(Operand::predicate(add_predicates(1)));
  return all[used++];
}

std::uint32_t Emitter::add_registers(std::uint64_t count) {
  return grow(function_.registers, count, function_);
}

std::uint32_t Emitter::add_predicates(std::uint64_t count) {
  return grow(function_.predicates, count, function_);
}

std::uint64_t Emitter::add_local(std::uint64_t bytes, std::uint64_t alignment) {
  const std::uint64_t offset = (function_.local_bytes + alignment - 1) / alignment * alignment;
  function_.local_bytes = offset + bytes;
  function_.local_alignment = std::max(function_.local_alignment, alignment);
  if (function_.local_bytes >= base_of(Window::shared)) {
    throw Error(function_.name + " has too much local memory");
  }
  return offset;
}

}  // namespace virtual_gpu::ptx
