// Reading LLVM's modules and walking through them. The helper compiles one image and exits, so it
// frees nothing.
#pragma once

#include <llvm-c/Core.h>

#include <string>
#include <string_view>
#include <vector>

namespace ferry::llvm_helper {

/// Prints the reason, for the runtime to pass on, and exits.
[[noreturn]] void fail(std::string_view reason);

/// Its errors call `fail`.
LLVMContextRef make_context();
/// "-" is the standard input.
LLVMModuleRef read_module(LLVMContextRef context, const std::string& path);
void verify(LLVMModuleRef module);

std::vector<LLVMValueRef> functions_of(LLVMModuleRef module);
std::vector<LLVMValueRef> variables_of(LLVMModuleRef module);
/// Both of those.
std::vector<LLVMValueRef> symbols_of(LLVMModuleRef module);
std::string_view name_of(LLVMValueRef symbol);
bool is_local(LLVMValueRef symbol);

}  // namespace ferry::llvm_helper
