/* The workloads' clock, in seconds. With WORKLOADS_COUNT_CALLS set, each call to the virtual GPU's
   driver is a microsecond and nothing else takes time, so the workloads print calls per operation.
 */
#pragma once

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
  static int counts = -1;
  if (counts < 0) counts = getenv("WORKLOADS_COUNT_CALLS") != NULL;
  if (counts) {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
    long (*calls)(void) = driver ? (long (*)(void))dlsym(driver, "ferry_virtual_call_count") : NULL;
    if (!calls) {
      fputs("WORKLOADS_COUNT_CALLS needs the virtual GPU\n", stderr);
      exit(1);
    }
    return 1e-6 * (double)calls();
  }
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}
