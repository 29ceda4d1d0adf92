#include "virtual-gpu/ptx/lowering/operands.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

namespace virtual_gpu::ptx {
namespace {

constexpr std::array<std::string_view, 4> components{".x", ".y", ".z", ".w"};

std::uint64_t component_of(const Term& term, std::uint64_t length) {
  const auto index = static_cast<std::uint64_t>(std::ranges::find(components, term.component) -
                                                components.begin());
  require(index < length, "an operand has no such component");
  return index;
}

Operand register_of(const Binding& binding, const Term& term) {
  const bool is_scalar = binding.length == 1 && term.component.empty();
  const std::uint64_t component = is_scalar ? 0 : component_of(term, binding.length);
  return Operand::in_register(static_cast<std::uint32_t>(binding.place + component));
}

}  // namespace

std::uint64_t window_base(std::optional<Space> space) {
  if (space == Space::shared) return base_of(Window::shared);
  // A parameter whose address is taken has been copied to local memory.
  if (space == Space::local || space == Space::parameter) return base_of(Window::local);
  return base_of(Window::global);
}

std::optional<Binding> Operands::find(const Term& term) const {
  if (term.name.empty()) return std::nullopt;
  if (std::optional<Binding> binding = scope_.find(term.name)) return binding;
  const auto found = names_.symbols.find(term.name);
  if (found == names_.symbols.end()) return std::nullopt;
  return Binding{.kind = Binding::Kind::symbol, .symbol = found->second};
}

Operand Operands::source(const Term& term, Type type) {
  require(!term.is_negated, "only a predicate can be negated");
  if (term.name.empty()) return emitter_.constant(term.bits_as(type));
  const std::optional<Binding> binding = find(term);
  if (!binding) return special_register(term);
  if (binding->kind == Binding::Kind::symbol) {
    const std::uint64_t base = term.is_generic ? builder_.window_base(binding->symbol) : 0;
    return emitter_.constant(base + term.value, binding->symbol);
  }
  if (binding->kind == Binding::Kind::local) {
    return emitter_.compute(Opcode::local_address, Type::u64, {}, binding->place + term.value);
  }
  require(binding->kind == Binding::Kind::registers, "an operand is not a value");
  const Operand value = register_of(*binding, term);
  if (term.value == 0) return value;
  return emitter_.compute(Opcode::add, Type::u64, {value, emitter_.constant(term.value)});
}

Operand Operands::result(const Term& term) const {
  if (term.name == "_") return {};
  const std::optional<Binding> binding = find(term);
  if (!binding || binding->kind != Binding::Kind::registers) {
    throw Unknown{"its result is not a register"};
  }
  return register_of(*binding, term);
}

Operand Operands::predicate(const Term& term) const {
  if (term.name.empty()) return (term.value != 0) != term.is_negated ? always : !always;
  const std::optional<Binding> binding = find(term);
  if (!binding || binding->kind != Binding::Kind::predicate) {
    throw Unknown{std::string(term.name) + " is not a predicate"};
  }
  const Operand predicate = Operand::predicate(static_cast<std::uint32_t>(binding->place));
  return term.is_negated ? !predicate : predicate;
}

Operand Operands::result_predicate(const Term& term) const {
  require(!term.name.empty() && !term.is_negated, "its result is not a predicate");
  return term.name == "_" ? unwanted_predicate : predicate(term);
}

std::vector<Term> Operands::elements(const Group& group) const {
  if (group.form == Group::Form::vector) return group.terms;
  require(group.form == Group::Form::plain, "an operand has the wrong form");
  const Term& whole = group.terms.front();
  const std::optional<Binding> binding = find(whole);
  if (!binding || binding->kind != Binding::Kind::registers || binding->length == 1 ||
      !whole.component.empty()) {
    return {whole};
  }
  std::vector<Term> terms;
  terms.reserve(binding->length);
  for (std::uint64_t index = 0; index < binding->length; ++index) {
    terms.push_back({.name = whole.name, .component = components.at(index)});
  }
  return terms;
}

Address Operands::address(const Group& group, std::optional<Space> space) {
  require(group.form == Group::Form::address && group.terms.size() == 1, "it has no address");
  Term base = group.terms.front();
  const std::uint64_t offset = std::exchange(base.value, 0);
  const std::optional<Binding> binding = find(base);
  if (binding && binding->kind == Binding::Kind::symbol) {
    return {source(base, Type::u64), offset + builder_.window_base(binding->symbol)};
  }
  if (binding && binding->kind == Binding::Kind::local) space = Space::local;
  const Operand value = source(base, Type::u64);
  if (!binding || bytes_of(binding->type) == 8) return {value, offset + window_base(space)};
  return {emitter_.compute(Opcode::add, Type::u32, {value, emitter_.constant(offset)}),
          window_base(space)};
}

Operand Operands::special_register(const Term& term) {
  static const auto& specials = *new std::map<std::string_view, Special>{
      {"%tid", Special::thread},
      {"%ntid", Special::block_size},
      {"%ctaid", Special::block},
      {"%nctaid", Special::grid_size},
      {"%laneid", Special::lane},
      {"%warpid", Special::warp},
      {"%smid", Special::multiprocessor},
      {"%nsmid", Special::multiprocessors},
      {"%lanemask_eq", Special::lane_bit},
      {"%lanemask_lt", Special::lanes_below},
      {"%lanemask_le", Special::lanes_up_to},
      {"%lanemask_gt", Special::lanes_above},
      {"%lanemask_ge", Special::lanes_from},
      {"%clock", Special::nanoseconds},
      {"%clock64", Special::nanoseconds},
      {"%globaltimer", Special::nanoseconds},
      {"%dynamic_smem_size", Special::dynamic_shared_bytes},
      {"%total_smem_size", Special::shared_bytes}};
  if (term.name == "WARP_SZ") return emitter_.constant(32);
  const auto found = specials.find(term.name);
  if (found == specials.end()) throw Unknown{std::string(term.name) + " is not known"};
  const std::uint64_t axis = found->second <= Special::grid_size ? component_of(term, 3) : 0;
  const Operand value = emitter_.temporary();
  emitter_.emit(Opcode::special, Type::u64, {value}, axis).variant =
      static_cast<std::uint8_t>(found->second);
  return value;
}

}  // namespace virtual_gpu::ptx
