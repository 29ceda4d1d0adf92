#include "llvm-helper/libraries.hpp"

#include <llvm-c/Linker.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "llvm-helper/exact_math.hpp"
#include "llvm-helper/module.hpp"

namespace ferry::llvm_helper {
namespace {

constexpr unsigned shared_address_space = 3;
/// The last is answered by LLVM's back end.
constexpr std::array<std::string_view, 5> driver_functions{"vprintf", "malloc", "free",
                                                           "__assertfail", "__nvvm_reflect"};

bool is_undefined(LLVMValueRef symbol) {
  const std::string_view name = name_of(symbol);
  return LLVMIsDeclaration(symbol) != 0 && LLVMGetFirstUse(symbol) != nullptr &&
         !name.starts_with("llvm.") &&
         std::ranges::find(driver_functions, name) == driver_functions.end() &&
         // Such a declaration stands for a block's dynamic shared memory.
         LLVMGetPointerAddressSpace(LLVMTypeOf(symbol)) != shared_address_space;
}

/// The library's symbols give way to the program's, and stay out of the PTX unless it uses them.
/// Only the protected ones are for the runtime to find.
void link(LLVMModuleRef module, const std::string& path, LLVMLinkage linkage) {
  LLVMModuleRef library = read_module(LLVMGetModuleContext(module), path);
  LLVMSetTarget(library, LLVMGetTarget(module));
  LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
  for (LLVMValueRef symbol : symbols_of(library)) {
    if (LLVMIsDeclaration(symbol) != 0 || is_local(symbol) ||
        name_of(symbol).starts_with("llvm.") ||
        LLVMGetVisibility(symbol) == LLVMProtectedVisibility) {
      continue;
    }
    LLVMSetLinkage(symbol, linkage);
    LLVMSetVisibility(symbol, LLVMHiddenVisibility);
  }
  if (LLVMLinkModules2(module, library) != 0) fail("cannot link " + path);
  for (LLVMValueRef symbol : symbols_of(module)) {
    if (LLVMIsDeclaration(symbol) == 0 && LLVMGetVisibility(symbol) == LLVMHiddenVisibility &&
        LLVMGetLinkage(symbol) == linkage) {
      LLVMSetLinkage(symbol, LLVMInternalLinkage);
    }
  }
}

bool is_libdevices(const std::string& name) { return name.starts_with("__nv_"); }

}  // namespace

bool link_libraries(LLVMModuleRef module, const Libraries& libraries) {
  const std::vector<std::string> undefined = undefined_symbols(module);
  // All of it, since LLVM's OpenMP pass adds calls to functions that the program has not named.
  if (!libraries.openmp.empty() && !std::ranges::all_of(undefined, is_libdevices))
    link(module, libraries.openmp, LLVMWeakAnyLinkage);
  if (!libraries.libdevice.empty() && std::ranges::any_of(undefined, is_libdevices))
    link(module, libraries.libdevice, LLVMLinkOnceAnyLinkage);
  define_exact_math(module);
  return !undefined.empty();
}

std::vector<std::string> undefined_symbols(LLVMModuleRef module) {
  std::vector<std::string> names;
  for (LLVMValueRef symbol : symbols_of(module)) {
    if (is_undefined(symbol)) names.emplace_back(name_of(symbol));
  }
  return names;
}

}  // namespace ferry::llvm_helper
