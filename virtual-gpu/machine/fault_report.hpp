// Words for what went wrong in a kernel, and where.
#pragma once

#include <cstdint>

#include "virtual-gpu/machine/core.hpp"
#include "virtual-gpu/machine/fault.hpp"
#include "virtual-gpu/machine/strands.hpp"

namespace virtual_gpu::machine {

/// Adds the kernel, the thread and the source line.
Fault report(const Trap& trap, const Core& core, unsigned warp, const Strand& strand);

Trap unknown_instruction(const Core& core, const ptx::Instruction& instruction, unsigned lane);
Trap invalid_call(std::uint64_t address, unsigned lane);
Trap missing_function(const Routine& routine, unsigned lane);

}  // namespace virtual_gpu::machine
