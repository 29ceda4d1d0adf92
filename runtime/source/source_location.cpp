#include "runtime/source/source_location.hpp"

#include <cxxabi.h>

#include <filesystem>
#include <map>

#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"
#include "runtime/source/debug/debug_file.hpp"
#include "runtime/source/site.hpp"

namespace ferry {
namespace {

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  char* result = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  if (result != nullptr) name = result;
  std::free(result);
  return name;
}

/// Flang writes `_QMmoduleFhostPprocedure`, with `E` before a variable, and `_QQmain`. A kernel is
/// `__omp_offloading_DEVICE_FILE_` and that and `_lLINE`. Empty for any other symbol.
std::string_view flangs_name(std::string_view symbol) {
  const std::size_t start = symbol.find("_Q");
  if (start == std::string_view::npos) return {};
  if (start != 0) {
    if (!symbol.starts_with("__omp_offloading_") || symbol[start - 1] != '_') return {};
    symbol = symbol.substr(start, symbol.rfind("_l") - start);
  }
  if (symbol == "_QQmain") return "MAIN";
  const std::size_t tag = symbol.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return symbol[tag] == 'P' || symbol[tag] == 'E' ? symbol.substr(tag + 1) : "";
}

/// From the back, since only the file's name can have semicolons of its own.
SourceLocation parse_text(HostAddress address) {
  const std::vector<std::string> fields = split(static_cast<const char*>(to_pointer(address)), ';');
  if (fields.size() < 7) return {};
  const auto function = fields.end() - 5;
  SourceLocation location{.file = fields[1],
                          .line = static_cast<int>(parse_count(function[1]).value_or(0)),
                          .function = *function};
  for (auto part = fields.begin() + 2; part != function; ++part) location.file += ';' + *part;
  return location;
}

SourceLocation look_up_call(HostAddress return_address) {
  const HostAddress call = return_address - 1;
  const auto file = DebugFile::holding(call);
  std::optional<SourceLocation> location = file == nullptr ? std::nullopt : file->line_at(call);
  if (!location || location->line == 0) return locate_by_symbol(return_address);
  const DebugFile::Symbol* symbol = file->function_at(call);
  if (location->function.empty() && symbol != nullptr) location->function = symbol->name;
  location->function = plain_name(location->function);
  return *location;
}

/// Clang makes `__omp_offloading_DEVICE_FILE_function_lLINE`, and GCC `function._omp_fn.0`, with
/// dollar signs for a GPU.
std::string_view function_of_kernel(std::string_view symbol) {
  if (symbol.starts_with("__omp_offloading_")) {
    const std::size_t start = symbol.find("__Z");
    const std::size_t end = symbol.rfind("_l");
    return start < end && end != std::string_view::npos ? symbol.substr(start + 1, end - start - 1)
                                                        : "";
  }
  return symbol.substr(0, std::min(symbol.find('.'), symbol.find("$_omp_fn$")));
}

/// Without its parameters and its result. From the back, since the result can be any expression.
std::string_view bare_name(std::string_view declaration) {
  std::size_t end = std::string_view::npos;
  int depth = 0;
  for (std::size_t index = declaration.rfind(')') + 1; index-- > 0;) {
    const char next = declaration[index];
    if (next == ')' || next == '>' || next == '}') ++depth;
    if (next == '(' || next == '<' || next == '{') --depth;
    if (depth != 0) continue;
    if (end == std::string_view::npos) end = index;
    // Such as `operator< <int>` and `run() const::{lambda()#1}`.
    const bool is_within_name = declaration.substr(index + 1).starts_with('<') ||
                                declaration.substr(index + 1).starts_with("const::") ||
                                declaration.substr(0, index).ends_with("operator");
    if (next == ' ' && !is_within_name) return declaration.substr(index + 1, end - index - 1);
  }
  return declaration.substr(0, end);
}

}  // namespace

SourceLocation locate_by_symbol(HostAddress return_address) {
  const HostAddress call = return_address - 1;
  const auto file = DebugFile::holding(call);
  if (file == nullptr) return {.address = text("{:#x}", return_address)};
  if (const DebugFile::Symbol* symbol = file->function_at(call)) {
    return {
        .function = plain_name(symbol->name),
        .address = text("{}+{:#x}", demangled(symbol->name), return_address - symbol->range.begin)};
  }
  std::error_code ignored;
  const std::filesystem::path path =
      std::filesystem::weakly_canonical(file->object().path, ignored);
  return {.address =
              text("{}+{:#x}", path.filename().native(), return_address - file->object().base)};
}

std::string SourceLocation::place() const {
  if (line != 0) return text("{}:{}", file, line);
  return address.empty() ? "an unknown place" : address;
}

std::string SourceLocation::full() const {
  return line == 0 || function.empty() ? place() : text("{} in {}", place(), function);
}

SourceLocation locate(Site site) {
  const auto word = static_cast<std::uintptr_t>(site);
  if (site == Site::unknown) return {};
  if ((word & site_is_text) != 0) {
    const HostAddress address = word & ~(site_is_text | site_text_lasts);
    // Its library may have been closed since.
    const bool is_readable = (word & site_text_lasts) != 0 || is_static(address);
    return is_readable ? parse_text(address) : SourceLocation{};
  }

  // The loader's count tells when an address may have come to mean something else.
  const std::uint64_t changes = LoadedObject::changes();
  static std::mutex mutex;
  static auto& known = *new std::map<Site, std::pair<std::uint64_t, SourceLocation>>;
  {
    const std::lock_guard lock(mutex);
    const auto found = known.find(site);
    if (found != known.end() && found->second.first == changes) return found->second.second;
  }
  SourceLocation location = look_up_call(word);
  if (const auto amend = amend_calls.load()) amend(word, location);
  const std::lock_guard lock(mutex);
  known[site] = {changes, location};
  return location;
}

std::string function_symbol_at(HostAddress address) {
  const auto file = DebugFile::holding(address);
  const DebugFile::Symbol* symbol = file == nullptr ? nullptr : file->function_at(address);
  return symbol == nullptr ? "" : demangled(symbol->name);
}

std::string plain_name(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find_first_of(".@", 1));
  if (const std::string_view name = flangs_name(symbol); !name.empty()) return std::string(name);
  constexpr std::string_view module_mark = "_MOD_";
  const std::size_t mark =
      symbol.starts_with("__") ? symbol.find(module_mark) : std::string_view::npos;
  return demangled(mark == std::string_view::npos ? symbol
                                                  : symbol.substr(mark + module_mark.size()));
}

std::string instantiation_of(std::string_view symbol) {
  const std::string declaration = demangled(function_of_kernel(symbol));
  const std::string_view name = bare_name(declaration);
  return std::string(name.find('<') == std::string_view::npos ? "" : name);
}

}  // namespace ferry
