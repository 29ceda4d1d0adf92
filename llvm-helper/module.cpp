#include "llvm-helper/module.hpp"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/ErrorHandling.h>

#include <cstdio>
#include <cstdlib>

namespace ferry::llvm_helper {
namespace {

/// What an error is about, while that is one of the libraries.
const char* library_being_read = nullptr;

void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void* /*context*/) {
  if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    fail(LLVMGetDiagInfoDescription(diagnostic));
}

}  // namespace

void fail(std::string_view reason) {
  const std::string line =
      (library_being_read != nullptr ? std::string(library_being_read) + ": " : "").append(reason);
  static_cast<void>(std::fprintf(stderr, "%s\n", line.c_str()));
  std::_Exit(1);
}

LLVMContextRef make_context() {
  LLVMInstallFatalErrorHandler([](const char* reason) { fail(reason); });
  LLVMContextRef context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, on_diagnostic, nullptr);
  return context;
}

LLVMModuleRef read_module(LLVMContextRef context, const std::string& path) {
  const bool is_program = path == "-";
  if (!is_program) library_being_read = path.c_str();
  LLVMMemoryBufferRef bytes = nullptr;
  char* problem = nullptr;
  if ((is_program
           ? LLVMCreateMemoryBufferWithSTDIN(&bytes, &problem)
           : LLVMCreateMemoryBufferWithContentsOfFile(path.c_str(), &bytes, &problem)) != 0) {
    fail(problem);
  }
  LLVMModuleRef module = nullptr;
  if (LLVMParseBitcodeInContext2(context, bytes, &module) != 0) fail("the bitcode is damaged");
  library_being_read = nullptr;
  return module;
}

void verify(LLVMModuleRef module) {
  char* problem = nullptr;
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &problem) != 0) fail(problem);
}

std::vector<LLVMValueRef> functions_of(LLVMModuleRef module) {
  std::vector<LLVMValueRef> functions;
  for (auto* next = LLVMGetFirstFunction(module); next != nullptr; next = LLVMGetNextFunction(next))
    functions.push_back(next);
  return functions;
}

std::vector<LLVMValueRef> variables_of(LLVMModuleRef module) {
  std::vector<LLVMValueRef> variables;
  for (auto* next = LLVMGetFirstGlobal(module); next != nullptr; next = LLVMGetNextGlobal(next))
    variables.push_back(next);
  return variables;
}

std::vector<LLVMValueRef> symbols_of(LLVMModuleRef module) {
  std::vector<LLVMValueRef> symbols = functions_of(module);
  for (LLVMValueRef variable : variables_of(module)) symbols.push_back(variable);
  return symbols;
}

std::string_view name_of(LLVMValueRef symbol) {
  std::size_t length = 0;
  const char* name = LLVMGetValueName2(symbol, &length);
  return {name, length};
}

bool is_local(LLVMValueRef symbol) {
  const LLVMLinkage linkage = LLVMGetLinkage(symbol);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

}  // namespace ferry::llvm_helper
