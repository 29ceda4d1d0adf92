// How each of PTX's mnemonics becomes instructions. The four source files beside it fill the table.
#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "virtual-gpu/ptx/lowering/emitter.hpp"
#include "virtual-gpu/ptx/lowering/operands.hpp"
#include "virtual-gpu/ptx/lowering/statement.hpp"

namespace virtual_gpu::ptx {

/// The branches of a function, whose labels are resolved when its body has been read.
struct Jumps {
  struct Use {
    std::size_t instruction;
    std::string_view label;
    std::size_t block;
  };
  std::vector<Use> uses;
  /// The lists of `.branchtargets`.
  std::map<std::string_view, std::vector<Group>> tables;
};

/// One statement, and what it is lowered with.
struct Lowering {
  Statement& statement;
  Operands& operands;
  Emitter& emitter;
  const Scope& scope;
  Jumps& jumps;

  [[nodiscard]] Operand result() const { return operands.result(statement.term(0)); }
  [[nodiscard]] Operand source(std::size_t index, Type type) const {
    return operands.source(statement.term(index), type);
  }
  [[nodiscard]] Operand predicate(std::size_t index) const {
    return operands.predicate(statement.term(index));
  }
};

using LoweringTable = std::unordered_map<std::string_view, void (*)(const Lowering&)>;

void add_arithmetic(LoweringTable& table);
void add_logic(LoweringTable& table);
void add_data_movement(LoweringTable& table);
void add_control(LoweringTable& table);

}  // namespace virtual_gpu::ptx
