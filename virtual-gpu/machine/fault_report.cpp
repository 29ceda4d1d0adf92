#include "virtual-gpu/machine/fault_report.hpp"

#include <array>
#include <charconv>

namespace virtual_gpu::machine {
namespace {

/// "7" where only one axis is in use, else "(7, 2, 0)".
std::string point_text(const Extent& extent, std::uint64_t number) {
  if (volume(extent) == extent[0]) return std::to_string(number);
  const auto [x, y, z] = point_in(extent, number);
  return "(" + std::to_string(x) + ", " + std::to_string(y) + ", " + std::to_string(z) + ")";
}

/// The innermost line that is known. If that is in a library, the kernel's own line comes first.
std::string place_text(const Core& core, const Strand& strand) {
  const std::vector<std::string>& files = core.launch.program->module().files;
  const ptx::Function& kernel = *core.launch.kernel->function;
  const ptx::Function& innermost = *strand.frame->routine->function;
  std::string line;
  std::uint32_t step = strand.step;
  for (const Frame* frame = strand.frame; frame != nullptr; frame = frame->caller) {
    const ptx::SourceLine source = frame->routine->steps[step].instruction.source;
    step = frame->call_step;
    if (source.line == 0 || files[source.file] == "<dummy>") continue;
    const bool is_own = frame->routine->function->object == kernel.object;
    if (line.empty() || is_own) line = files[source.file] + ":" + std::to_string(source.line);
    if (is_own) break;
  }
  const std::string function = innermost.object == kernel.object ? "" : " in " + innermost.name;
  if (line.empty()) return function + " (build with -g to see the line)";
  return " at " + line + function;
}

}  // namespace

std::string hexadecimal(std::uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

Fault report(const Trap& trap, const Core& core, unsigned warp, const Strand& strand) {
  const Launch& launch = core.launch;
  return {trap.kind, "kernel " + launch.kernel->function->name + place_text(core, strand) +
                         ": thread " + point_text(launch.block, (warp * warp_size) + trap.lane) +
                         " of block " + point_text(launch.grid, core.block_number) + " " +
                         trap.deed};
}

Trap unknown_instruction(const Core& core, const ptx::Instruction& instruction, unsigned lane) {
  const std::string name =
      instruction.opcode == ptx::Opcode::unknown
          ? core.launch.program->module().unknown_instructions[instruction.immediate]
          : "one whose type does not fit it";
  return {FaultKind::unknown_instruction, lane,
          "comes to an instruction that the virtual GPU cannot run: " + name +
              ". Build for an older GPU (--offload-arch=sm_70, or GCC's -misa=sm_70), or run with "
              "--device cuda or --device host"};
}

Trap invalid_call(std::uint64_t address, unsigned lane) {
  return {FaultKind::invalid_function, lane,
          "calls " + hexadecimal(address) +
              ", which is no function of its program on the device. A host's function pointer "
              "needs `declare target indirect`"};
}

Trap missing_function(const Routine& routine, unsigned lane) {
  return {FaultKind::invalid_function, lane,
          "calls " + routine.function->name +
              ", which the program's PTX does not define. With Clang, build every file with "
              "-Xcuda-ptxas -lineinfo, or through `ferry cc`"};
}

}  // namespace virtual_gpu::machine
