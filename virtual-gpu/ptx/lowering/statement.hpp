// One instruction as it is written. Whoever decodes it takes the modifiers that they understand,
// and any that is left makes the instruction unknown: none is ever ignored by accident.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "virtual-gpu/ptx/syntax.hpp"

namespace virtual_gpu::ptx {

/// Thrown for a statement that may be good PTX, but that Ferry cannot carry out.
struct Unknown {
  std::string reason;
};

inline void require(bool holds, const char* reason) {
  if (!holds) throw Unknown{reason};
}

class Statement {
 public:
  /// Parses the modifiers and the operands.
  Statement(std::string_view mnemonic, Lexer& lexer);

  [[nodiscard]] std::string_view mnemonic() const { return mnemonic_; }

  [[nodiscard]] bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// The position in the list of the one that is there.
  std::optional<std::uint8_t> take_one_of(std::initializer_list<std::string_view> modifiers);
  std::uint8_t require_one_of(std::initializer_list<std::string_view> modifiers);
  /// For hints, and for orders of memory that the machine's own order implies.
  void ignore(std::initializer_list<std::string_view> prefixes);
  Type take_type();
  std::optional<Space> take_space();
  std::optional<Rounding> take_rounding();
  void require_all_taken() const;

  [[nodiscard]] std::size_t operand_count() const { return operands_.size(); }
  void require_operands(std::size_t count) const;
  [[nodiscard]] const Group& group(std::size_t index) const;
  /// An operand that is a single term.
  [[nodiscard]] const Term& term(std::size_t index) const;

 private:
  template <class Value>
  std::optional<Value> take_named(std::optional<Value> (*named)(std::string_view));

  std::string_view mnemonic_;
  std::vector<std::string_view> modifiers_;
  std::vector<Group> operands_;
};

}  // namespace virtual_gpu::ptx
