// GCC compiles no image for a device that runs host code, so its `declare target` variables are
// found in the program's own files.
#pragma once

#include "runtime/device/program.hpp"

namespace ferry::gcc {

/// Keeps a program in the registry for each loaded executable or library that has such variables.
/// It costs next to nothing unless one has been opened or closed since the last call.
void register_host_variables(ProgramRegistry& registry);

}  // namespace ferry::gcc
