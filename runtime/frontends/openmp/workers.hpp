// The threads that the OpenMP runtime gives a region on a device that runs host code.
#pragma once

namespace ferry::omp {

/// GOMP_parallel, which libomp has too.
using Parallel = void(void (*body)(void*), void* data, unsigned threads, unsigned flags);

/// For a thread that is about to run a region that starts threads. The first time, it gives those
/// that the runtime keeps for it a signal stack, so that their overflows can be reported too.
void prepare_workers(Parallel* parallel);

}  // namespace ferry::omp
