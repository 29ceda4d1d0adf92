#include "runtime/source/debug/libdw.hpp"

#include <dlfcn.h>

#include <optional>

namespace ferry {
namespace {

std::optional<Libdw> open_libdw() {
  void* library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return {};
  Libdw functions;
  bool complete = true;
  const auto resolve = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    complete &= function != nullptr;
  };
#define FERRY_RESOLVE(function) resolve(functions.function, "dwarf_" #function);
  FERRY_LIBDW_FUNCTIONS(FERRY_RESOLVE)
#undef FERRY_RESOLVE
  return complete ? std::optional(functions) : std::nullopt;
}

}  // namespace

const Libdw* libdw() {
  static const std::optional<Libdw> functions = open_libdw();
  return functions ? &*functions : nullptr;
}

}  // namespace ferry
