// Orders a function's basic blocks so that a warp's lanes meet again by themselves.
//
// The machine always runs the lanes that are earliest in the function. That joins them wherever
// their paths join, provided that every branch goes forwards, except for one at the very end of
// each loop. Compilers promise no such order: they move rare blocks to the end, and loops' tails to
// the front.
#pragma once

#include <vector>

#include "virtual-gpu/ptx/instruction.hpp"

namespace virtual_gpu::ptx {

/// The last instruction must not fall through. Code that cannot be reached is dropped.
void order_blocks(std::vector<Instruction>& instructions);

}  // namespace virtual_gpu::ptx
