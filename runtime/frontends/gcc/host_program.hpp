// What a GCC program's own files say of it. GCC compiles no image for a device that runs host code,
// so the `declare target` variables are found there.
#pragma once

#include "runtime/device/program.hpp"

namespace ferry::gcc {

/// Keeps a program in the registry for each loaded executable or library that has such variables,
/// or that is going to register GPU code. It costs next to nothing unless one has been opened or
/// closed since the last call.
void register_host_programs(ProgramRegistry& registry);
bool has_had_host_programs();

}  // namespace ferry::gcc
