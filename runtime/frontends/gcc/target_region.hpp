// Launches the body of an `omp target` construct that GCC compiled.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/frontends/gcc/decoder.hpp"
#include "runtime/frontends/gcc/launch_shape.hpp"

namespace ferry::gcc {

/// Reads num_teams and thread_limit from GOMP_target_ext's null-terminated list of words.
OpenmpShape read_target_arguments(void* const* words);

void run_target_region(Device& device, void (*function)(void*), const MapList& maps,
                       OpenmpShape wanted, QueueChoice queue);

}  // namespace ferry::gcc
