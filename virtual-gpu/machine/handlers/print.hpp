// A kernel's printf.
#pragma once

#include <cstdint>

#include "virtual-gpu/machine/core.hpp"

namespace virtual_gpu::machine {

/// Appends to the core's output. The arguments lie in one buffer, each aligned to its size. Gives
/// their number, as the driver's vprintf does.
int print(Core& core, unsigned lane, std::uint64_t format, std::uint64_t arguments);

}  // namespace virtual_gpu::machine
