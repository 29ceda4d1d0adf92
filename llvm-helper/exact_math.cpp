#include "llvm-helper/exact_math.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "llvm-helper/module.hpp"

namespace ferry::llvm_helper {
namespace {

struct Equivalent {
  /// Its names for two types, after "__nv_".
  std::array<std::string_view, 2> functions;
  std::string_view intrinsic;
  /// If the intrinsic takes one argument more.
  std::optional<unsigned> last_argument{};
};

// The bits of llvm.is.fpclass.
constexpr unsigned nan_class = 0x003;
constexpr unsigned infinite_class = 0x204;
constexpr unsigned finite_class = 0x1f8;

constexpr auto equivalents = std::to_array<Equivalent>({
    {{"sqrt", "sqrtf"}, "llvm.sqrt"},
    {{"fabs", "fabsf"}, "llvm.fabs"},
    {{"fma", "fmaf"}, "llvm.fma"},
    {{"fmin", "fminf"}, "llvm.minnum"},
    {{"fmax", "fmaxf"}, "llvm.maxnum"},
    {{"copysign", "copysignf"}, "llvm.copysign"},
    {{"floor", "floorf"}, "llvm.floor"},
    {{"ceil", "ceilf"}, "llvm.ceil"},
    {{"trunc", "truncf"}, "llvm.trunc"},
    {{"round", "roundf"}, "llvm.round"},
    {{"rint", "rintf"}, "llvm.rint"},
    {{"nearbyint", "nearbyintf"}, "llvm.nearbyint"},
    {{"isnand", "isnanf"}, "llvm.is.fpclass", nan_class},
    {{"isinfd", "isinff"}, "llvm.is.fpclass", infinite_class},
    {{"isfinited", "finitef"}, "llvm.is.fpclass", finite_class},
    {{"abs", "llabs"}, "llvm.abs", 0},
    {{"min", "llmin"}, "llvm.smin"},
    {{"max", "llmax"}, "llvm.smax"},
    {{"umin", "ullmin"}, "llvm.umin"},
    {{"umax", "ullmax"}, "llvm.umax"},
});

void define(LLVMModuleRef module, LLVMValueRef function, const Equivalent& equivalent) {
  std::vector<LLVMValueRef> arguments(LLVMCountParams(function));
  LLVMGetParams(function, arguments.data());
  LLVMTypeRef operand = LLVMTypeOf(arguments.front());
  LLVMValueRef intrinsic = LLVMGetIntrinsicDeclaration(
      module, LLVMLookupIntrinsicID(equivalent.intrinsic.data(), equivalent.intrinsic.size()),
      &operand, 1);
  if (equivalent.last_argument) {
    arguments.push_back(
        LLVMConstInt(LLVMTypeOf(LLVMGetLastParam(intrinsic)), *equivalent.last_argument, 0));
  }

  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
  LLVMValueRef result =
      LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic, arguments.data(),
                     static_cast<unsigned>(arguments.size()), "");
  LLVMBuildRet(builder,
               LLVMBuildZExtOrBitCast(builder, result,
                                      LLVMGetReturnType(LLVMGlobalGetValueType(function)), ""));
  LLVMSetLinkage(function, LLVMInternalLinkage);
  // A declaration may have debug information that is wrong for a definition.
  LLVMGlobalClearMetadata(function);
}

}  // namespace

void define_exact_math(LLVMModuleRef module) {
  for (const Equivalent& equivalent : equivalents) {
    for (const std::string_view name : equivalent.functions) {
      LLVMValueRef function =
          LLVMGetNamedFunction(module, std::string("__nv_").append(name).c_str());
      if (function != nullptr && LLVMIsDeclaration(function) != 0 && LLVMCountParams(function) > 0)
        define(module, function, equivalent);
    }
  }
}

}  // namespace ferry::llvm_helper
