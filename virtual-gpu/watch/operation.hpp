// A load, a store or an atomic that a warp is about to carry out.
#pragma once

#include <cstdint>

#include "virtual-gpu/machine/core.hpp"
#include "virtual-gpu/watch/code_facts.hpp"
#include "virtual-gpu/watch/signals.hpp"

namespace virtual_gpu::watch {

struct Operation {
  enum class Shape : std::uint8_t { scattered, one_value, row };

  machine::Core& core;
  const ptx::Instruction& instruction;
  const Probe& probe;
  /// In the program's own code.
  std::uint32_t place;
  unsigned warp;
  /// Those that carry it out, and those that are threads of their own.
  Mask lanes;
  Mask threads;
  bool is_whole_warp;
  Shape shape;
  /// The threads'. A copy, since a load may overwrite its address.
  const machine::Lanes& addresses;

  [[nodiscard]] unsigned bytes() const { return ptx::bytes_of(instruction.type); }
  [[nodiscard]] bool writes() const { return instruction.opcode != ptx::Opcode::load; }
  /// Cut to the instruction's size.
  [[nodiscard]] std::uint64_t operand(unsigned index, unsigned lane) const {
    return core.value(instruction.operands.at(index))[lane] & (~0ULL >> (64 - (8 * bytes())));
  }
  /// The lanes that those threads stand for.
  [[nodiscard]] Mask lanes_of(Mask some) const {
    return is_whole_warp && some != 0 ? machine::all_lanes : some;
  }
};

}  // namespace virtual_gpu::watch
