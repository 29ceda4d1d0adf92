#include "virtual-gpu/ptx/syntax.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace virtual_gpu::ptx {
namespace {

using Kind = Token::Kind;

/// More than any GPU has, and small enough that sums of sizes cannot wrap.
constexpr std::uint64_t most_variable_bytes = std::uint64_t{1} << 40U;

void parse_number(Lexer& lexer, Term& term) {
  const std::string_view text = lexer.peek().text;
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  std::from_chars_result parsed{};
  if (prefix == 'f' || prefix == 'd') {
    term.literal_type = prefix == 'f' ? Type::f32 : Type::f64;
    parsed = std::from_chars(text.begin() + 2, text.end(), term.value, 16);
  } else if (text.find('.') != std::string_view::npos) {
    double real = 0;
    parsed = std::from_chars(text.begin(), text.end(), real);
    term.literal_type = Type::f64;
    term.value = std::bit_cast<std::uint64_t>(real);
  } else {
    term.value = lexer.take_integer();
    return;
  }
  if (parsed.ec != std::errc() || parsed.ptr != text.end()) lexer.fail("expected a number");
  lexer.take();
}

void parse_offset(Lexer& lexer, Term& term) {
  while (lexer.sees("+") || lexer.sees("-")) {
    bool is_negative = lexer.take().text == "-";
    if (lexer.accept("-")) is_negative = !is_negative;
    const std::uint64_t offset = lexer.take_integer();
    term.value += is_negative ? -offset : offset;
  }
}

Term parse_initial_value(Lexer& lexer) {
  Term term = parse_term(lexer);
  if (!term.name.empty() || !lexer.accept("(")) return term;
  const std::uint64_t byte_mask = term.value;
  term = parse_term(lexer);
  term.byte_mask = byte_mask;
  lexer.expect(")");
  return term;
}

/// Inner braces would need padding rules that no compiler's output needs.
std::vector<Term> parse_initial_values(Lexer& lexer) {
  if (!lexer.accept("{")) return {parse_initial_value(lexer)};
  std::vector<Term> values;
  while (!lexer.accept("}")) {
    if (!values.empty()) lexer.expect(",");
    values.push_back(parse_initial_value(lexer));
  }
  return values;
}

std::uint64_t parse_alignment(Lexer& lexer) {
  const std::uint64_t alignment = lexer.take_integer();
  if (!std::has_single_bit(alignment) || alignment > 1U << 20U) lexer.fail("the alignment is bad");
  return alignment;
}

/// What stands before the names.
Declaration parse_specifiers(Lexer& lexer) {
  const std::optional<Space> space = space_named(lexer.peek().text);
  if (!space) lexer.fail("expected a state space");
  lexer.take();
  Declaration declaration{.space = *space};
  std::optional<Type> type;
  bool describes_pointee = false;
  while (lexer.sees(Kind::dotted)) {
    if (lexer.accept(".align")) {
      const std::uint64_t alignment = parse_alignment(lexer);
      if (!describes_pointee) declaration.alignment = alignment;
    } else if (lexer.accept(".attribute")) {
      lexer.skip_past(")");
    } else if (lexer.sees(".v2") || lexer.sees(".v4")) {
      declaration.vector_length = lexer.take().text == ".v2" ? 2 : 4;
    } else if (lexer.accept(".ptr")) {
      describes_pointee = true;
      if (space_named(lexer.peek().text)) lexer.take();
    } else {
      type = lexer.sees(".f16x2") ? Type::u32 : type_named(lexer.peek().text);
      if (!type) lexer.fail("expected a type");
      lexer.take();
    }
  }
  if (!type) lexer.fail("expected a type");
  declaration.type = *type;
  declaration.bytes = bytes_of(*type) * declaration.vector_length;
  declaration.alignment = std::max(declaration.alignment, declaration.bytes);
  return declaration;
}

Declaration parse_declarator(Lexer& lexer, Declaration declaration) {
  declaration.name = lexer.take(Kind::name, "a name");
  if (lexer.accept("<")) {
    declaration.numbered = lexer.take_integer();
    lexer.expect(">");
  }
  bool is_unsized = false;
  while (lexer.accept("[")) {
    is_unsized = lexer.sees("]");
    const std::uint64_t length = is_unsized ? 0 : lexer.take_integer();
    if (length > most_variable_bytes / std::max<std::uint64_t>(declaration.bytes, 1)) {
      lexer.fail("the array is too large");
    }
    declaration.bytes *= length;
    lexer.expect("]");
  }
  if (lexer.accept("=")) declaration.initial_values = parse_initial_values(lexer);
  const std::uint64_t given = declaration.initial_values.size() * bytes_of(declaration.type);
  if (is_unsized) declaration.bytes = given;
  if (given > declaration.bytes) lexer.fail("there are more initial values than elements");
  return declaration;
}

Group parse_enclosed(Lexer& lexer, Group::Form form, std::string_view closer) {
  Group group{form};
  while (!lexer.accept(closer)) {
    if (!group.terms.empty()) lexer.expect(",");
    group.terms.push_back(parse_term(lexer));
  }
  return group;
}

Group parse_group(Lexer& lexer) {
  if (lexer.accept("[")) return parse_enclosed(lexer, Group::Form::address, "]");
  if (lexer.accept("{")) return parse_enclosed(lexer, Group::Form::vector, "}");
  if (lexer.accept("(")) return parse_enclosed(lexer, Group::Form::list, ")");
  Group group{Group::Form::plain, {parse_term(lexer)}};
  if (lexer.accept("|")) {
    group.form = Group::Form::pair;
    group.terms.push_back(parse_term(lexer));
  }
  return group;
}

}  // namespace

std::optional<Type> type_named(std::string_view dotted) {
  static constexpr std::pair<std::string_view, Type> types[] = {
      {".u64", Type::u64}, {".u32", Type::u32}, {".b64", Type::u64}, {".b32", Type::u32},
      {".s64", Type::s64}, {".s32", Type::s32}, {".f64", Type::f64}, {".f32", Type::f32},
      {".u16", Type::u16}, {".b16", Type::u16}, {".s16", Type::s16}, {".f16", Type::f16},
      {".u8", Type::u8},   {".b8", Type::u8},   {".s8", Type::s8},   {".pred", Type::pred}};
  for (const auto& [name, type] : types) {
    if (name == dotted) return type;
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view dotted) {
  if (dotted == ".reg") return Space::registers;
  if (dotted == ".param" || dotted.starts_with(".param::")) return Space::parameter;
  if (dotted == ".local") return Space::local;
  if (dotted == ".shared" || dotted == ".shared::cta") return Space::shared;
  if (dotted == ".global" || dotted == ".const") return Space::global;
  return std::nullopt;
}

std::uint64_t Term::bits_as(Type type) const {
  if (type == literal_type || (type != Type::f32 && type != Type::f64)) return value;
  auto real = static_cast<double>(static_cast<std::int64_t>(value));
  if (literal_type == Type::f32) real = std::bit_cast<float>(static_cast<std::uint32_t>(value));
  if (literal_type == Type::f64) real = std::bit_cast<double>(value);
  if (type == Type::f64) return std::bit_cast<std::uint64_t>(real);
  return std::bit_cast<std::uint32_t>(static_cast<float>(real));
}

Term parse_term(Lexer& lexer) {
  Term term{.is_negated = lexer.accept("!")};
  const bool is_negative = lexer.accept("-");
  if (is_negative || lexer.sees(Kind::number)) {
    parse_number(lexer, term);
    if (is_negative && term.literal_type == Type::s64) {
      term.value = -term.value;
    } else if (is_negative) {
      term.value ^= std::uint64_t{1} << (8 * bytes_of(term.literal_type) - 1);
    }
  } else {
    term.name = lexer.take(Kind::name, "an operand");
    if (term.name == "generic" && lexer.accept("(")) {
      term.is_generic = true;
      term.name = lexer.take(Kind::name, "a name");
      lexer.expect(")");
    }
    if (lexer.sees(Kind::dotted)) term.component = lexer.take().text;
  }
  parse_offset(lexer, term);
  return term;
}

std::vector<Declaration> parse_declarations(Lexer& lexer) {
  const Declaration common = parse_specifiers(lexer);
  std::vector<Declaration> declarations;
  do {
    declarations.push_back(parse_declarator(lexer, common));
  } while (lexer.accept(","));
  lexer.expect(";");
  return declarations;
}

std::vector<Declaration> parse_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(")) return parameters;
  while (!lexer.accept(")")) {
    if (!parameters.empty()) lexer.expect(",");
    parameters.push_back(parse_declarator(lexer, parse_specifiers(lexer)));
    const Declaration& parameter = parameters.back();
    if (parameter.numbered || parameter.type == Type::pred ||
        (parameter.space != Space::parameter && parameter.space != Space::registers)) {
      lexer.fail("that cannot be a parameter");
    }
  }
  return parameters;
}

std::vector<Group> parse_operands(Lexer& lexer) {
  std::vector<Group> operands;
  operands.reserve(4);
  while (!lexer.accept(";")) {
    if (!operands.empty()) lexer.expect(",");
    operands.push_back(parse_group(lexer));
  }
  return operands;
}

}  // namespace virtual_gpu::ptx
