/* Clocks for the programs that stress the runtime. None judges a time: the benchmarks do. */
#ifndef STRESS_H
#define STRESS_H

#include <time.h>

#include "check.h"

static inline double seconds_on(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static inline double now(void) { return seconds_on(CLOCK_MONOTONIC); }
static inline double cpu(void) { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

#endif
