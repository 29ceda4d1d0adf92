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

/// " at FILE:LINE" for the innermost call in that object whose line is known, or nothing.
std::string line_text(const Program& program, const Strand& strand, std::uint32_t object) {
  std::uint32_t step = strand.step;
  for (const Frame* frame = strand.frame; frame != nullptr; frame = frame->caller) {
    const auto [file, line] = frame->routine->steps[step].instruction.source;
    step = frame->call_step;
    if (line == 0 || frame->routine->function->object != object) continue;
    const std::string& name = program.module().files[file];
    // That is GCC's file for code of its own making.
    if (name != "<dummy>") return " at " + name + ":" + std::to_string(line);
  }
  return "";
}

/// The kernel's own line comes first, even if the fault is in a library.
std::string place_text(const Launch& launch, const Strand& strand) {
  const std::uint32_t own_object = launch.kernel->function->object;
  const ptx::Function& innermost = *strand.frame->routine->function;
  std::string place = line_text(*launch.program, strand, own_object);
  if (place.empty()) place = " (build with -g to see the line)";
  if (innermost.object == own_object) return place;
  return place + ", in " + innermost.name + line_text(*launch.program, strand, innermost.object);
}

}  // namespace

std::string hexadecimal(std::uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

Fault report(const Trap& trap, const Core& core, unsigned warp, const Strand& strand) {
  const Launch& launch = core.launch;
  return {trap.kind, "kernel " + launch.kernel->function->name + place_text(launch, strand) +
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
