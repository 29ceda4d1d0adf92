// Links what Clang leaves out of an image under -nogpulib.
#pragma once

#include <llvm-c/Core.h>

#include <string>
#include <vector>

namespace ferry::llvm_helper {

/// Their files; empty where the machine has none.
struct Libraries {
  std::string openmp;
  std::string libdevice;
};

/// Only those that the module needs. Returns whether it needed any.
bool link_libraries(LLVMModuleRef module, const Libraries& libraries);

/// What the module uses, and neither it nor the driver defines.
std::vector<std::string> undefined_symbols(LLVMModuleRef module);

}  // namespace ferry::llvm_helper
