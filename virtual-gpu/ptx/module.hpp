// Linked and decoded PTX. It holds no addresses: those are chosen when it is loaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "virtual-gpu/ptx/instruction.hpp"

namespace virtual_gpu::ptx {

/// The text is not PTX, or does not link.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Symbol {
  enum class Kind : std::uint8_t { none, variable, function };
  Kind kind = Kind::none;
  std::uint32_t index = 0;

  auto operator<=>(const Symbol&) const = default;
};

/// A number, plus the symbol's address within its own state space.
struct Constant {
  std::uint64_t value = 0;
  Symbol symbol{};

  auto operator<=>(const Constant&) const = default;
};

/// Part of a variable's initial value: `bytes` bytes of an address, from bit `shift`.
struct Relocation {
  std::uint64_t offset;
  unsigned bytes;
  unsigned shift;
  Constant address;
};

struct Variable {
  /// Dynamic shared memory is sized by the launch, and all its names stand for its start.
  enum class Kind : std::uint8_t { global, shared, dynamic_shared };
  std::string name;
  Kind kind = Kind::global;
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  bool is_visible = false;
  /// The rest is zero.
  std::vector<std::byte> initial_bytes{};
  std::vector<Relocation> relocations{};
};

/// Arguments and results travel in words of 8 bytes, each in a register of its own.
struct CallSite {
  /// None if the call is indirect.
  Symbol callee;
  std::vector<Operand> arguments{};
  std::vector<Operand> results{};
};

struct Parameter {
  std::string name;
  std::uint64_t bytes;
  std::uint64_t alignment;
};

struct Function {
  std::string name;
  bool is_kernel = false;
  /// Which of the linked objects defines it.
  std::uint32_t object = 0;
  std::vector<Parameter> parameters{};
  /// The most threads that a block of this kernel may have, or 0.
  std::uint64_t most_threads = 0;

  std::vector<Operand> argument_registers{};
  std::vector<Operand> result_registers{};
  std::uint32_t registers = 0;
  std::uint32_t predicates = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t local_alignment = 1;
  /// Empty if no object defines it. See block_order.hpp for their order.
  std::vector<Instruction> instructions{};
  std::vector<CallSite> call_sites{};
};

struct Module {
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<Constant> constants;
  std::vector<std::string> files;
  /// What could not be decoded, and why. It is an error only for a thread that gets there.
  std::vector<std::string> unknown_instructions;
};

/// The text holds objects one after the other, each starting with its `.version`. Throws Error.
Module link(std::string_view text);

}  // namespace virtual_gpu::ptx
