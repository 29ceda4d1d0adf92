// PTX's declarations and statements as they are written, before any name is looked up.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "virtual-gpu/ptx/instruction.hpp"
#include "virtual-gpu/ptx/lexer.hpp"

namespace virtual_gpu::ptx {

enum class Space : std::uint8_t { registers, parameter, local, shared, global };
enum class Linkage : std::uint8_t { internal, external, weak, visible };

std::optional<Type> type_named(std::string_view dotted);
/// Constant memory counts as global.
std::optional<Space> space_named(std::string_view dotted);

/// A number, or a name with an offset: `-1`, `0f3F800000`, `!%p`, `%tid.x`, `generic(a) + 8`.
struct Term {
  std::string_view name{};
  std::string_view component{};
  /// The offset, or the number's bits.
  std::uint64_t value = 0;
  /// s64 for an integer, or the float whose bits `value` has.
  Type literal_type = Type::s64;
  bool is_negated = false;
  bool is_generic = false;
  /// In initial values, `0xFF00(a)` is one byte of an address.
  std::uint64_t byte_mask = 0;

  /// The number as an operand of that type.
  [[nodiscard]] std::uint64_t bits_as(Type type) const;
};

/// One operand: a term, `[address]`, `{vector}`, `(list)` or `a|b`.
struct Group {
  enum class Form : std::uint8_t { plain, address, vector, list, pair };
  Form form = Form::plain;
  std::vector<Term> terms{};
};

/// One name of a declaration, with all that is said of it.
struct Declaration {
  Space space = Space::registers;
  Type type = Type::u8;
  std::string_view name{};
  std::uint64_t vector_length = 1;
  std::uint64_t alignment = 1;
  std::uint64_t bytes = 0;
  /// `%r<5>` declares five.
  std::optional<std::uint64_t> numbered{};
  std::vector<Term> initial_values{};
};

/// Parses from the state space to the semicolon.
std::vector<Declaration> parse_declarations(Lexer& lexer);
/// Parses a function's parameters or results, if a parenthesis comes next.
std::vector<Declaration> parse_parameters(Lexer& lexer);
Term parse_term(Lexer& lexer);
/// Parses up to and including the semicolon.
std::vector<Group> parse_operands(Lexer& lexer);

}  // namespace virtual_gpu::ptx
