// The outline of one PTX object: what it declares and defines. Bodies are read later, when every
// object's names are known.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "virtual-gpu/ptx/syntax.hpp"

namespace virtual_gpu::ptx {

struct VariableOutline {
  Linkage linkage;
  Declaration declaration;
};

struct FunctionOutline {
  Linkage linkage;
  bool is_kernel;
  std::string_view name{};
  std::vector<Declaration> results{};
  std::vector<Declaration> parameters{};
  std::uint64_t most_threads = 0;
  /// At the opening brace. A mere declaration has none.
  std::optional<Lexer> body{};
  /// The parameters whose address the body takes.
  std::vector<std::string_view> addressed{};
};

struct Object {
  std::vector<VariableOutline> variables;
  std::vector<FunctionOutline> functions;
  /// Each alias, and the function that it stands for.
  std::map<std::string_view, std::string_view> aliases;
  std::map<std::uint64_t, std::string> files;
};

std::vector<Object> parse_objects(std::string_view text);

}  // namespace virtual_gpu::ptx
