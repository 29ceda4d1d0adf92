#include "runtime/source/variable_names.hpp"

#include <set>

#include "runtime/base/text.hpp"
#include "runtime/source/debug/debug_file.hpp"
#include "runtime/source/peek.hpp"

namespace ferry {
namespace {

/// Clang calls a function's static variable `function.variable`. GCC adds numbers and `lto_priv`.
std::string_view without_function(std::string_view symbol) {
  const std::size_t dot = symbol.find('.');
  if (dot == 0 || dot == std::string_view::npos) return symbol;
  const std::string_view rest = symbol.substr(dot + 1);
  return rest.find_first_not_of("0123456789") != 0 || rest.starts_with("lto_priv") ? symbol : rest;
}

}  // namespace

/// It reads ";expression;file;line;column;;", and its library may have been closed since.
std::string given_name(const char* compilers_name) {
  if (compilers_name == nullptr || !is_static(host_address(compilers_name)) ||
      *compilers_name != ';')
    return {};
  const std::string_view rest = compilers_name + 1;
  const std::string_view name = rest.substr(0, rest.find(';'));
  return std::string(name == "unknown" ? "" : name);
}

std::string named_range(const std::string& name, HostRange range) {
  return (name.empty() ? "" : in_quotes(name) + ' ') + range_text(range.begin, range.size);
}

VariableNames::VariableNames() {
  const auto add = [this](const DebugFile::Variable& variable) {
    if (!variable.storage.empty())
      storage_.try_emplace(variable.storage.end(), variable.storage, variable.name);
    if (variable.target != 0)
      pointers_.try_emplace(variable.target, Pointer{variable.name, variable.element_bytes});
  };
  constexpr std::size_t most_frames = 32;
  std::set<std::shared_ptr<DebugFile>> files;
  for (const StackFrame& frame : programs_frames(most_frames)) {
    const auto file = DebugFile::holding(frame.return_address - 1);
    if (file == nullptr || file->is_ferrys()) continue;
    files.insert(file);
    for (const DebugFile::Variable& variable : file->variables_in(frame)) add(variable);
  }

  for (const auto& file : files) {
    for (const auto& [range, symbol] : file->data_symbols()) {
      // The compilers' own tables of addresses have a dot in front, or two underscores and no
      // module.
      const std::string name = plain_name(without_function(symbol));
      if (name.starts_with('.') || name.starts_with('_') ||
          file->object().segment_of(range, PT_LOAD) == nullptr)
        continue;
      // Without its type, anything that starts with the address may be a pointer or a descriptor.
      add({name, range, range.size >= sizeof(HostAddress) ? peek_address(range.begin) : 0});
    }
  }
}

HostRange VariableNames::storage_at(HostAddress address) const {
  HostRange largest;
  for (const auto& [end, variable] : storage_) {
    if (variable.first.contains(address) && variable.first.size > largest.size)
      largest = variable.first;
  }
  return largest;
}

std::string VariableNames::name_of(HostRange range, const char* compilers_name) const {
  if (std::string name = given_name(compilers_name); !name.empty()) return name;
  const auto holder = storage_.upper_bound(range.begin);
  if (holder != storage_.end() && holder->second.first.contains(range.begin))
    return holder->second.second;
  const Pointer* pointer = pointer_to(range.begin);
  return pointer == nullptr ? "" : pointer->name;
}

const VariableNames::Pointer* VariableNames::pointer_to(HostAddress address) const {
  const auto found = pointers_.find(address);
  return found == pointers_.end() ? nullptr : &found->second;
}

}  // namespace ferry
