// LLVM's optimiser and back end, set up for one GPU and its driver.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include <string>
#include <string_view>

namespace ferry::llvm_helper {

class PtxTarget {
 public:
  /// 90 is sm_90, and 126 a driver for CUDA 12.6. `level` is from 0 to 3.
  PtxTarget(unsigned architecture, unsigned cuda_version, unsigned level);

  /// Makes the module forget which GPU it was built for.
  void adopt(LLVMModuleRef module) const;
  /// `pipeline` is "default" or "lto".
  void optimize(LLVMModuleRef module, const std::string& pipeline) const;
  [[nodiscard]] std::string_view emit(LLVMModuleRef module) const;

 private:
  unsigned level_;
  LLVMTargetMachineRef machine_;
};

}  // namespace ferry::llvm_helper
