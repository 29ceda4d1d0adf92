// Appends instructions to a function, and hands out its registers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "virtual-gpu/ptx/module_builder.hpp"

namespace virtual_gpu::ptx {

class Emitter {
 public:
  Emitter(Function& function, ModuleBuilder& builder);

  /// What follows runs under this guard. The temporaries of the last statement are free again.
  void begin_statement(Operand guard);
  void set_source(SourceLine source) { source_ = source; }

  /// The reference holds until the next instruction is emitted.
  Instruction& emit(Opcode opcode, Type type, std::initializer_list<Operand> operands,
                    std::uint64_t immediate = 0);
  /// Emits an operation whose result goes to a temporary.
  Operand compute(Opcode opcode, Type type, std::initializer_list<Operand> inputs,
                  std::uint64_t immediate = 0);
  void move(Operand to, Operand from, Type type = Type::u64);
  void convert(Operand to, Type to_type, Operand from, Type from_type,
               Rounding rounding = Rounding::nearest);

  Operand constant(std::uint64_t value, Symbol symbol = {});
  Operand temporary();
  Operand temporary_predicate();
  /// Holds the flag of `add.cc` and its kin.
  [[nodiscard]] static Operand carry() { return Operand::in_register(1); }

  /// These give the first of what they add. They throw Error if the function grows too large.
  std::uint32_t add_registers(std::uint64_t count);
  std::uint32_t add_predicates(std::uint64_t count);
  std::uint64_t add_local(std::uint64_t bytes, std::uint64_t alignment);

  [[nodiscard]] Function& function() { return function_; }

 private:
  struct Temporaries {
    std::vector<Operand> all;
    std::size_t used = 0;
  };

  Function& function_;
  ModuleBuilder& builder_;
  Operand guard_ = always;
  SourceLine source_;
  Temporaries temporaries_;
  Temporaries temporary_predicates_;
};

}  // namespace virtual_gpu::ptx
