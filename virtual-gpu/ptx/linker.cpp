// Decides what each object's names stand for, and then has the bodies decoded.
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "virtual-gpu/ptx/function_decoder.hpp"
#include "virtual-gpu/ptx/module.hpp"
#include "virtual-gpu/ptx/module_builder.hpp"
#include "virtual-gpu/ptx/object.hpp"

namespace virtual_gpu::ptx {
namespace {

/// The driver defines these, so even a weak reference finds them.
bool is_system_call(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail";
}

class Linker {
 public:
  explicit Linker(std::string_view text) : objects_(parse_objects(text)), names_(objects_.size()) {}

  Module link() && {
    // Strong definitions go first, so that a weak one finds its name taken.
    for (const Linkage linkage : {Linkage::internal, Linkage::visible, Linkage::weak}) {
      for (std::uint32_t object = 0; object < objects_.size(); ++object) define(object, linkage);
    }
    for (std::uint32_t object = 0; object < objects_.size(); ++object) define_aliases(object);
    for (std::uint32_t object = 0; object < objects_.size(); ++object) resolve(object);

    for (const auto& [symbol, object, outline] : variables_) {
      builder_.initialize(symbol, outline->declaration, names_[object]);
    }
    for (const auto& [symbol, object, outline] : functions_) {
      Function function = decode_function(*outline, names_[object], builder_);
      function.object = object;
      builder_.module().functions[symbol.index] = std::move(function);
    }
    return std::move(builder_.module());
  }

 private:
  template <class Outline>
  struct Definition {
    Symbol symbol;
    std::uint32_t object;
    const Outline* outline;
  };

  /// Whether this definition is the one that counts.
  bool prevails(std::uint32_t object, std::string_view name, Linkage linkage) const {
    const auto& taken = linkage == Linkage::internal ? names_[object].symbols : exported_;
    if (!taken.contains(name)) return true;
    if (linkage == Linkage::weak) return false;
    throw Error(std::string(name) + " is defined more than once");
  }

  void bind(std::uint32_t object, std::string_view name, Linkage linkage, Symbol symbol) {
    names_[object].symbols[name] = symbol;
    if (linkage != Linkage::internal) exported_[name] = symbol;
  }

  void define(std::uint32_t object, Linkage linkage) {
    for (const VariableOutline& variable : objects_[object].variables) {
      const std::string_view name = variable.declaration.name;
      if (variable.linkage != linkage || !prevails(object, name, linkage)) continue;
      variables_.push_back(
          {builder_.add_variable(variable.declaration, linkage), object, &variable});
      bind(object, name, linkage, variables_.back().symbol);
    }
    for (const FunctionOutline& function : objects_[object].functions) {
      if (function.linkage != linkage || !function.body) continue;
      if (!prevails(object, function.name, linkage)) continue;
      functions_.push_back({builder_.add_function(function.name), object, &function});
      bind(object, function.name, linkage, functions_.back().symbol);
    }
  }

  void define_aliases(std::uint32_t object) {
    for (const FunctionOutline& function : objects_[object].functions) {
      const auto alias = objects_[object].aliases.find(function.name);
      if (alias == objects_[object].aliases.end()) continue;
      const auto target = names_[object].symbols.find(alias->second);
      if (target != names_[object].symbols.end()) {
        bind(object, function.name, function.linkage, target->second);
      }
    }
  }

  /// A missing function gets an entry without instructions: the machine has some of its own, and a
  /// cubin's PTX keeps dead code that calls what the linker dropped.
  void resolve(std::uint32_t object) {
    ObjectNames& names = names_[object];
    for (const FunctionOutline& function : objects_[object].functions) {
      if (names.symbols.contains(function.name)) continue;
      const bool may_be_null = function.linkage == Linkage::weak && !is_system_call(function.name);
      if (!exported_.contains(function.name) && !may_be_null) {
        exported_[function.name] = builder_.add_function(function.name);
      }
      const auto found = exported_.find(function.name);
      names.symbols[function.name] = found == exported_.end() ? Symbol{} : found->second;
    }
    for (const auto& [linkage, declaration] : objects_[object].variables) {
      if (names.symbols.contains(declaration.name)) continue;
      if (!exported_.contains(declaration.name)) {
        if (declaration.space != Space::shared || declaration.bytes > 0) {
          throw Error("no object defines the variable " + std::string(declaration.name));
        }
        exported_[declaration.name] = builder_.add_variable(declaration, linkage);
      }
      names.symbols[declaration.name] = exported_[declaration.name];
    }
    std::vector<std::string>& files = builder_.module().files;
    for (const auto& [number, name] : objects_[object].files) {
      names.files[number] = static_cast<std::uint32_t>(files.size());
      files.push_back(name);
    }
  }

  std::vector<Object> objects_;
  std::vector<ObjectNames> names_;
  std::unordered_map<std::string_view, Symbol> exported_;
  std::vector<Definition<VariableOutline>> variables_;
  std::vector<Definition<FunctionOutline>> functions_;
  ModuleBuilder builder_;
};

}  // namespace

Module link(std::string_view text) { return Linker(text).link(); }

}  // namespace virtual_gpu::ptx
