#include "virtual-gpu/ptx/object.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace virtual_gpu::ptx {
namespace {

Linkage parse_linkage(Lexer& lexer) {
  if (lexer.accept(".extern")) return lexer.accept(".weak") ? Linkage::weak : Linkage::external;
  if (lexer.accept(".weak") || lexer.accept(".common")) return Linkage::weak;
  return lexer.accept(".visible") ? Linkage::visible : Linkage::internal;
}

void parse_file(Lexer& lexer, Object& object) {
  std::string& name = object.files[lexer.take_integer()];
  std::istringstream(std::string(lexer.take(Token::Kind::string, "a file's name"))) >>
      std::quoted(name);
  while (lexer.accept(",")) lexer.take_integer();
}

/// Such as `.maxntid 128, 1, 1` and `.noreturn`.
void parse_function_directives(Lexer& lexer, FunctionOutline& function) {
  while (lexer.sees(Token::Kind::dotted)) {
    const std::string_view directive = lexer.take().text;
    if (directive == ".pragma") lexer.skip_past(";");
    if (!lexer.sees(Token::Kind::number)) continue;
    std::uint64_t product = lexer.take_integer();
    while (lexer.accept(",")) product *= lexer.take_integer();
    if (directive == ".maxntid" || directive == ".reqntid") function.most_threads = product;
  }
}

/// A parameter as the last operand, outside brackets, stands for its address.
void skim_body(Lexer& lexer, FunctionOutline& function) {
  function.body = lexer;
  lexer.expect("{");
  bool follows_comma = false;
  for (std::size_t depth = 1; depth > 0;) {
    const std::string_view text = lexer.take().text;
    if (text == "{") ++depth;
    if (text == "}") --depth;
    if (follows_comma && (lexer.sees(";") || lexer.sees("+")) &&
        std::ranges::count(function.parameters, text, &Declaration::name) > 0) {
      function.addressed.push_back(text);
    }
    follows_comma = text == ",";
  }
}

FunctionOutline parse_function(Lexer& lexer, Linkage linkage) {
  FunctionOutline function{linkage, lexer.take().text == ".entry"};
  function.results = parse_parameters(lexer);
  function.name = lexer.take(Token::Kind::name, "a function's name");
  function.parameters = parse_parameters(lexer);
  parse_function_directives(lexer, function);
  if (!lexer.accept(";")) skim_body(lexer, function);
  return function;
}

void parse_definition(Lexer& lexer, Object& object) {
  const Linkage linkage = parse_linkage(lexer);
  if (lexer.sees(".entry") || lexer.sees(".func")) {
    object.functions.push_back(parse_function(lexer, linkage));
    return;
  }
  const std::optional<Space> space = space_named(lexer.peek().text);
  if (space != Space::global && space != Space::shared) {
    lexer.fail("expected a function, or a variable in global, constant or shared memory");
  }
  for (Declaration& declaration : parse_declarations(lexer)) {
    object.variables.push_back({linkage, std::move(declaration)});
  }
}

void parse_directive(Lexer& lexer, Object& object) {
  if (lexer.accept(".target")) {
    do {
      lexer.take(Token::Kind::name, "a target");
    } while (lexer.accept(","));
  } else if (lexer.accept(".address_size")) {
    if (!lexer.accept("64")) lexer.fail("addresses must have 64 bits");
  } else if (lexer.accept(".file")) {
    parse_file(lexer, object);
  } else if (lexer.accept(".section")) {
    lexer.skip_past("}");
  } else if (lexer.accept(".pragma")) {
    lexer.skip_past(";");
  } else if (lexer.accept(".alias")) {
    const std::string_view alias = lexer.take(Token::Kind::name, "a name");
    lexer.expect(",");
    object.aliases[alias] = lexer.take(Token::Kind::name, "a name");
    lexer.expect(";");
  } else if (!lexer.accept(";")) {
    parse_definition(lexer, object);
  }
}

}  // namespace

std::vector<Object> parse_objects(std::string_view text) {
  std::vector<Object> objects;
  Lexer lexer(text);
  do {
    lexer.expect(".version");
    lexer.take(Token::Kind::number, "a version");
    Object& object = objects.emplace_back();
    while (!lexer.sees(".version") && !lexer.sees(Token::Kind::end)) parse_directive(lexer, object);
  } while (!lexer.sees(Token::Kind::end));
  return objects;
}

}  // namespace virtual_gpu::ptx
