#include "virtual-gpu/ptx/lowering/statement.hpp"

#include <algorithm>

namespace virtual_gpu::ptx {

Statement::Statement(std::string_view mnemonic, Lexer& lexer) : mnemonic_(mnemonic) {
  modifiers_.reserve(4);
  while (lexer.sees(Token::Kind::dotted)) modifiers_.push_back(lexer.take().text);
  operands_ = parse_operands(lexer);
}

bool Statement::has(std::string_view modifier) const {
  return std::ranges::find(modifiers_, modifier) != modifiers_.end();
}

bool Statement::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<std::uint8_t> Statement::take_one_of(
    std::initializer_list<std::string_view> modifiers) {
  std::uint8_t position = 0;
  for (const std::string_view modifier : modifiers) {
    if (take(modifier)) return position;
    ++position;
  }
  return std::nullopt;
}

std::uint8_t Statement::require_one_of(std::initializer_list<std::string_view> modifiers) {
  const std::optional<std::uint8_t> position = take_one_of(modifiers);
  if (!position) throw Unknown{"this form of it is not known"};
  return *position;
}

void Statement::ignore(std::initializer_list<std::string_view> prefixes) {
  std::erase_if(modifiers_, [&](std::string_view modifier) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
      return prefix.ends_with("::") ? modifier.starts_with(prefix) : modifier == prefix;
    });
  });
}

template <class Value>
std::optional<Value> Statement::take_named(std::optional<Value> (*named)(std::string_view)) {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    if (const std::optional<Value> value = named(*modifier)) {
      modifiers_.erase(modifier);
      return value;
    }
  }
  return std::nullopt;
}

Type Statement::take_type() {
  const std::optional<Type> type = take_named(type_named);
  if (!type) throw Unknown{"its type is not known"};
  return *type;
}

std::optional<Space> Statement::take_space() { return take_named(space_named); }

std::optional<Rounding> Statement::take_rounding() {
  const std::optional<std::uint8_t> position = take_one_of({".rn", ".rz", ".rm", ".rp"});
  if (!position) return std::nullopt;
  return static_cast<Rounding>(*position);
}

void Statement::require_all_taken() const {
  if (!modifiers_.empty()) throw Unknown{std::string(modifiers_.front()) + " is not known"};
}

void Statement::require_operands(std::size_t count) const {
  require(operands_.size() == count, "it has the wrong number of operands");
}

const Group& Statement::group(std::size_t index) const {
  require(index < operands_.size(), "it has too few operands");
  return operands_[index];
}

const Term& Statement::term(std::size_t index) const {
  require(group(index).form == Group::Form::plain, "an operand has the wrong form");
  return operands_[index].terms.front();
}

}  // namespace virtual_gpu::ptx
