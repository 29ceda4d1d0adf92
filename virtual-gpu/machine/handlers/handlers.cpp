#include "virtual-gpu/machine/handlers/handlers.hpp"

#include <array>
#include <cfenv>

namespace virtual_gpu::machine {
namespace {

Handler plain_handler_for(const ptx::Instruction& instruction) {
  for (const auto choose : {move_handler, memory_handler, integer_handler, float_handler,
                            conversion_handler, thread_handler}) {
    if (const Handler handler = choose(instruction)) return handler;
  }
  return nullptr;
}

/// The call through a pointer keeps the compiler from moving the arithmetic.
void with_directed_rounding(Core& core, const ptx::Instruction& instruction, Mask lanes) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const Handler handler = plain_handler_for(instruction);
  static_cast<void>(std::fesetround(modes.at(static_cast<std::size_t>(instruction.rounding))));
  if (handler != nullptr) handler(core, instruction, lanes);
  static_cast<void>(std::fesetround(FE_TONEAREST));
}

}  // namespace

bool has_wide_vectors() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

Handler handler_for(const ptx::Instruction& instruction) {
  if (instruction.rounding != ptx::Rounding::nearest) return with_directed_rounding;
  return plain_handler_for(instruction);
}

}  // namespace virtual_gpu::machine
