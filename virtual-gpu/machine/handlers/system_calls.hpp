// The functions that PTX may call without defining them.
#pragma once

#include <string_view>

#include "virtual-gpu/machine/program.hpp"

namespace virtual_gpu::machine {

/// Null if the driver has no such function.
SystemCall system_call_named(std::string_view name);

}  // namespace virtual_gpu::machine
