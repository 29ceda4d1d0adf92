// Splits PTX into tokens, which point into the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace virtual_gpu::ptx {

struct Token {
  /// A dot always starts a new token: `ld.u8` and `%tid.x` are a name and a dotted word each.
  enum class Kind : std::uint8_t { end, name, dotted, number, string, punctuation };
  Kind kind = Kind::end;
  std::string_view text;
};

/// A copy keeps its own place in the text.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) { advance(); }

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] bool sees(Token::Kind kind) const { return next_.kind == kind; }
  [[nodiscard]] bool sees(std::string_view text) const { return next_.text == text; }
  /// The arguments of the last `.loc` before the next token. That directive is otherwise a comment.
  [[nodiscard]] std::string_view location() const { return location_; }

  /// Fails at the end of the text.
  Token take();
  std::string_view take(Token::Kind kind, const char* what);
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::uint64_t take_integer();
  void skip_past(std::string_view text);

  /// Throws Error, with the line of the next token.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void advance();
  void skip_blanks();
  [[nodiscard]] std::size_t end_of_word(std::size_t from) const;
  [[nodiscard]] std::size_t end_of_number() const;
  [[nodiscard]] std::size_t end_of_string() const;

  std::string_view text_;
  std::size_t position_ = 0;
  Token next_;
  std::string_view location_;
};

}  // namespace virtual_gpu::ptx
