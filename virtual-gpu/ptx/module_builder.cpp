#include "virtual-gpu/ptx/module_builder.hpp"

#include <bit>
#include <cstring>

namespace virtual_gpu::ptx {

Operand ModuleBuilder::constant(Constant constant) {
  const auto [entry, is_new] = constants_.try_emplace(
      constant, Operand::constant(static_cast<std::uint32_t>(module_.constants.size())));
  if (is_new) module_.constants.push_back(constant);
  return entry->second;
}

Symbol ModuleBuilder::add_function(std::string_view name) {
  module_.functions.push_back({.name = std::string(name)});
  return {Symbol::Kind::function, static_cast<std::uint32_t>(module_.functions.size() - 1)};
}

Symbol ModuleBuilder::add_variable(const Declaration& declaration, Linkage linkage) {
  Variable::Kind kind = Variable::Kind::global;
  if (declaration.space == Space::shared) {
    kind = linkage == Linkage::external ? Variable::Kind::dynamic_shared : Variable::Kind::shared;
  }
  module_.variables.push_back({std::string(declaration.name), kind, declaration.bytes,
                               declaration.alignment, linkage != Linkage::internal});
  return {Symbol::Kind::variable, static_cast<std::uint32_t>(module_.variables.size() - 1)};
}

void ModuleBuilder::initialize(Symbol variable, const Declaration& declaration,
                               const ObjectNames& names) {
  Variable& target = module_.variables[variable.index];
  const unsigned bytes = bytes_of(declaration.type);
  target.initial_bytes.resize(declaration.initial_values.size() * bytes);
  std::uint64_t offset = 0;
  for (const Term& term : declaration.initial_values) {
    const auto shift = static_cast<unsigned>(std::countr_zero(term.byte_mask)) % 64;
    if (term.name.empty()) {
      const std::uint64_t bits = term.bits_as(declaration.type) >> shift;
      std::memcpy(&target.initial_bytes[offset], &bits, bytes);
    } else if (const auto found = names.symbols.find(term.name); found != names.symbols.end()) {
      const std::uint64_t base = term.is_generic ? window_base(found->second) : 0;
      target.relocations.push_back({offset, bytes, shift, {base + term.value, found->second}});
    } else {
      throw Error("the initial value of " + target.name + " names " + std::string(term.name) +
                  ", which is not declared");
    }
    offset += bytes;
  }
}

std::uint64_t ModuleBuilder::window_base(Symbol symbol) const {
  const bool is_shared = symbol.kind == Symbol::Kind::variable &&
                         module_.variables[symbol.index].kind != Variable::Kind::global;
  return base_of(is_shared ? Window::shared : Window::global);
}

}  // namespace virtual_gpu::ptx
