// Turns the terms of a statement into operands, emitting whatever computes them. Each function
// throws Unknown for a term that is not what its place needs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "virtual-gpu/ptx/lowering/emitter.hpp"
#include "virtual-gpu/ptx/lowering/statement.hpp"
#include "virtual-gpu/ptx/scope.hpp"

namespace virtual_gpu::ptx {

/// A generic address.
struct Address {
  Operand base;
  std::uint64_t offset;
};

std::uint64_t window_base(std::optional<Space> space);

class Operands {
 public:
  Operands(const Scope& scope, const ObjectNames& names, const ModuleBuilder& builder,
           Emitter& emitter)
      : scope_(scope), names_(names), builder_(builder), emitter_(emitter) {}

  /// Nothing for a number, a special register or an unknown name.
  [[nodiscard]] std::optional<Binding> find(const Term& term) const;

  Operand source(const Term& term, Type type);
  [[nodiscard]] Operand result(const Term& term) const;
  [[nodiscard]] Operand predicate(const Term& term) const;
  [[nodiscard]] Operand result_predicate(const Term& term) const;
  /// Of `{a, b}`, of a vector register, or the one term itself.
  [[nodiscard]] std::vector<Term> elements(const Group& group) const;
  Address address(const Group& group, std::optional<Space> space);

 private:
  Operand special_register(const Term& term);

  const Scope& scope_;
  const ObjectNames& names_;
  const ModuleBuilder& builder_;
  Emitter& emitter_;
};

}  // namespace virtual_gpu::ptx
