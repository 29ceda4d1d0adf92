// What a GCC program's own files say of it. GCC compiles no image for a device that runs host code,
// so the `declare target` variables are found there.
#pragma once

#include "runtime/device/launch/program.hpp"

namespace ferry::gcc {

/// Keeps a program in the registry for each loaded executable or library that has such variables,
/// or that is going to register GPU code. It costs next to nothing unless one has been opened or
/// closed since the last call.
void register_host_programs(ProgramRegistry& registry);
bool has_had_host_programs();

/// For the library at the address, whose destructors have run. Once this returns, nothing touches
/// its memory any more, and a library that comes to lie there is a new one.
void forget_host_program(ProgramRegistry& registry, HostAddress library);

/// To be held across a fork.
std::mutex& host_programs_mutex();

}  // namespace ferry::gcc
