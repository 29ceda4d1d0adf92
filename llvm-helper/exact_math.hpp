// Clang's headers turn even `fabs` and `sqrt` into calls to libdevice, which comes with the CUDA
// toolkit. Those functions that have one right result, and that LLVM has too, need no toolkit.
#pragma once

#include <llvm-c/Core.h>

namespace ferry::llvm_helper {

/// Gives a body to those that the module declares.
void define_exact_math(LLVMModuleRef module);

}  // namespace ferry::llvm_helper
