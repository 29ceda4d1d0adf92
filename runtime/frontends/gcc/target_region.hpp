// Launches the body of an `omp target` construct that GCC compiled.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/frontends/gcc/decoder.hpp"
#include "runtime/frontends/gcc/launch_shape.hpp"

namespace ferry::gcc {

/// Reads num_teams and thread_limit from GOMP_target_ext's null-terminated list of words.
OpenmpShape read_target_arguments(void* const* words);

void run_target_region(Device& device, void (*function)(void*), const MapList& maps,
                       OpenmpShape wanted);

/// Runs `function(data)` as a libgomp task, at once unless it is `deferrable`. The task gets a
/// copy of the `bytes` at `data`. `depend` is GCC's array of dependences, or null.
void run_as_task(void (*function)(void*), void* data, std::size_t bytes, bool deferrable,
                 void** depend);

}  // namespace ferry::gcc
