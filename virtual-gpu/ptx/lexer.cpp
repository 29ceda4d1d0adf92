#include "virtual-gpu/ptx/lexer.hpp"

#include <algorithm>
#include <charconv>

#include "virtual-gpu/ptx/module.hpp"

namespace virtual_gpu::ptx {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_digit(letter) ||
         letter == '_' || letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

}  // namespace

Token Lexer::take() {
  if (sees(Token::Kind::end)) fail("the text ends too early");
  const Token token = next_;
  advance();
  return token;
}

std::string_view Lexer::take(Token::Kind kind, const char* what) {
  if (!sees(kind)) fail(std::string("expected ") + what);
  return take().text;
}

bool Lexer::accept(std::string_view text) {
  if (!sees(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail("expected '" + std::string(text) + "'");
}

std::uint64_t Lexer::take_integer() {
  std::string_view digits = next_.text;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.size() > 2 && base == 8 && !is_digit(digits[1])) {
    base = digits[1] == 'b' || digits[1] == 'B' ? 2 : 16;
    if (base == 2 || digits[1] == 'x' || digits[1] == 'X') digits.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (!sees(Token::Kind::number) || error != std::errc() || end != digits.end() ||
      (base == 16 && digits.data() == next_.text.data())) {
    fail("expected an integer");
  }
  advance();
  return value;
}

void Lexer::skip_past(std::string_view text) {
  while (take().text != text) {
  }
}

void Lexer::fail(const std::string& problem) const {
  const std::string_view before = text_.substr(0, position_ - next_.text.size());
  const std::string place =
      sees(Token::Kind::end) ? "its end" : "'" + std::string(next_.text.substr(0, 60)) + "'";
  throw Error("line " + std::to_string(1 + std::ranges::count(before, '\n')) + " of the PTX, at " +
              place + ": " + problem);
}

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const char letter = text_[position_];
    if (static_cast<unsigned char>(letter) <= ' ') {
      ++position_;
    } else if (letter == '/' && text_.substr(position_).starts_with("//")) {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (letter == '/' && text_.substr(position_).starts_with("/*")) {
      position_ = std::min(text_.find("*/", position_ + 2), text_.size() - 2) + 2;
    } else if (letter == '.' &&
               text_.substr(position_, end_of_word(position_ + 1) - position_) == ".loc") {
      const std::size_t start = position_ + 4;
      position_ = std::min(text_.find('\n', start), text_.size());
      location_ = text_.substr(start, position_ - start);
    } else {
      return;
    }
  }
}

std::size_t Lexer::end_of_word(std::size_t from) const {
  while (from < text_.size() && is_word_letter(text_[from])) ++from;
  return from;
}

std::size_t Lexer::end_of_number() const {
  std::size_t end = end_of_word(position_);
  if (!text_.substr(end).starts_with('.')) return end;
  end = end_of_word(end + 1);
  const bool has_signed_exponent = (text_[end - 1] == 'e' || text_[end - 1] == 'E') &&
                                   end < text_.size() && (text_[end] == '-' || text_[end] == '+');
  return has_signed_exponent ? end_of_word(end + 1) : end;
}

std::size_t Lexer::end_of_string() const {
  std::size_t end = position_ + 1;
  while (end < text_.size() && text_[end] != '"') end += text_[end] == '\\' ? 2U : 1U;
  return std::min(end + 1, text_.size());
}

void Lexer::advance() {
  skip_blanks();
  if (position_ == text_.size()) {
    next_ = {};
    return;
  }
  const char first = text_[position_];
  Token::Kind kind = Token::Kind::punctuation;
  std::size_t end = position_ + 1;
  if (is_digit(first)) {
    kind = Token::Kind::number;
    end = end_of_number();
  } else if (is_word_letter(first) || first == '%') {
    kind = Token::Kind::name;
    end = end_of_word(end);
  } else if (first == '.') {
    kind = Token::Kind::dotted;
    end = end_of_word(end);
    while (text_.substr(end).starts_with("::")) end = end_of_word(end + 2);
  } else if (first == '"') {
    kind = Token::Kind::string;
    end = end_of_string();
  }
  next_ = {kind, text_.substr(position_, end - position_)};
  position_ = end;
}

}  // namespace virtual_gpu::ptx
