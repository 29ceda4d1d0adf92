// Runs the host function of an OpenMP region as a device would: from a clean OpenMP state, and with
// its teams side by side. libgomp would run them one after the other.
#pragma once

#include <ferry/plugin.h>

#include <cstdint>

#include "runtime/device/queues/queue.hpp"

namespace ferry::gcc {

/// A `thread_limit` of 0 is none. `starts_threads` says whether it may have a `parallel` construct.
FerryHostCall openmp_host_call(void (*function)(void*), int device_number,
                               std::uint32_t thread_limit, bool starts_threads, QueueChoice queue);

}  // namespace ferry::gcc
