#include "llvm-helper/ptx_target.hpp"

#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <array>

#include "llvm-helper/module.hpp"

namespace ferry::llvm_helper {
namespace {

struct Gpu {
  unsigned architecture;
  /// The first versions that know it.
  unsigned ptx;
  unsigned llvm = 19;
};

/// OpenMP's library needs PTX 6.3.
constexpr auto gpus = std::to_array<Gpu>(
    {{35, 63},      {37, 63},      {50, 63},     {52, 63}, {53, 63},      {60, 63},
     {61, 63},      {62, 63},      {70, 63},     {72, 63}, {75, 63},      {80, 70},
     {86, 71},      {87, 74},      {89, 78},     {90, 78}, {100, 86, 21}, {103, 88, 22},
     {110, 90, 22}, {120, 87, 21}, {121, 88, 22}});

/// A GPU that LLVM does not know yet runs the PTX of the ones before it.
Gpu nearest_known(unsigned architecture) {
  const auto found = std::find_if(gpus.rbegin(), gpus.rend(), [&](const Gpu& gpu) {
    return gpu.architecture <= architecture && gpu.llvm <= LLVM_VERSION_MAJOR;
  });
  if (found == gpus.rend()) fail("the GPU is older than sm_35");
  return *found;
}

/// What the driver is sure to read. CUDA 11.N came with PTX 7.N.
unsigned ptx_of_driver(unsigned cuda_version) {
  return cuda_version >= 120 ? 80 : cuda_version >= 110 ? std::min(cuda_version - 40, 78U) : 0;
}

LLVMTargetMachineRef make_machine(const Gpu& gpu, unsigned cuda_version, unsigned level) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  return LLVMCreateTargetMachine(
      LLVMGetTargetFromName("nvptx64"), "nvptx64-nvidia-cuda",
      std::string("sm_").append(std::to_string(gpu.architecture)).c_str(),
      std::string("+ptx")
          .append(std::to_string(std::max(gpu.ptx, ptx_of_driver(cuda_version))))
          .c_str(),
      static_cast<LLVMCodeGenOptLevel>(level), LLVMRelocDefault, LLVMCodeModelDefault);
}

/// PTX allows no dot in a name, and string literals have one. LLVM 19's back end renames them only
/// after it has taken the old names for the debug information, which NVIDIA's compiler then
/// refuses.
void remove_dots_from_names(LLVMModuleRef module) {
  for (LLVMValueRef variable : variables_of(module)) {
    if (!is_local(variable)) continue;
    std::string name(name_of(variable));
    std::ranges::replace(name, '.', '_');
    LLVMSetValueName2(variable, name.data(), name.size());
  }
}

}  // namespace

PtxTarget::PtxTarget(unsigned architecture, unsigned cuda_version, unsigned level)
    : level_(level), machine_(make_machine(nearest_known(architecture), cuda_version, level)) {}

void PtxTarget::adopt(LLVMModuleRef module) const {
  LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine_));
  for (LLVMValueRef function : functions_of(module)) {
    for (const std::string_view name : {"target-cpu", "target-features"}) {
      LLVMRemoveStringAttributeAtIndex(function,
                                       static_cast<LLVMAttributeIndex>(LLVMAttributeFunctionIndex),
                                       name.data(), static_cast<unsigned>(name.size()));
    }
  }
}

void PtxTarget::optimize(LLVMModuleRef module, const std::string& pipeline) const {
  // Even without optimisation, the libraries' unused functions must go: some do not link.
  const std::string passes = pipeline + "<O" + std::to_string(level_) + ">,globaldce";
  if (LLVMErrorRef error =
          LLVMRunPasses(module, passes.c_str(), machine_, LLVMCreatePassBuilderOptions())) {
    fail(LLVMGetErrorMessage(error));
  }
}

std::string_view PtxTarget::emit(LLVMModuleRef module) const {
  remove_dots_from_names(module);
  char* problem = nullptr;
  LLVMMemoryBufferRef ptx = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine_, module, LLVMAssemblyFile, &problem, &ptx) != 0)
    fail(problem);
  return {LLVMGetBufferStart(ptx), LLVMGetBufferSize(ptx)};
}

}  // namespace ferry::llvm_helper
