// A module while it is being linked and decoded.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>

#include "virtual-gpu/ptx/module.hpp"
#include "virtual-gpu/ptx/syntax.hpp"

namespace virtual_gpu::ptx {

/// What the names and file numbers of one object stand for.
struct ObjectNames {
  std::unordered_map<std::string_view, Symbol> symbols;
  std::map<std::uint64_t, std::uint32_t> files;
};

class ModuleBuilder {
 public:
  [[nodiscard]] Module& module() { return module_; }

  Operand constant(Constant constant);
  Symbol add_function(std::string_view name);
  Symbol add_variable(const Declaration& declaration, Linkage linkage);
  /// Its values may name any symbol of the object.
  void initialize(Symbol variable, const Declaration& declaration, const ObjectNames& names);
  /// What turns the symbol's address into a generic one.
  [[nodiscard]] std::uint64_t window_base(Symbol symbol) const;

 private:
  Module module_;
  std::map<Constant, Operand> constants_;
};

}  // namespace virtual_gpu::ptx
