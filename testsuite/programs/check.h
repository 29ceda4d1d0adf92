/* What the test programs share. They know nothing of Ferry, and exit with 0 if all is well. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Set by a failed want(), after which the program goes on. */
static int bad;

static inline void want(const char* what, long got, long expected) {
  if (got == expected) return;
  printf("%s: got %ld, wanted %ld\n", what, got, expected);
  bad = 1;
}

static inline void stop_unless(int holds, const char* condition, int line) {
  if (holds) return;
  printf("FAIL line %d: %s\n", line, condition);
  exit(1);
}

#define CHECK(condition) stop_unless(!!(condition), #condition, __LINE__)

enum { VIRTUAL, RESIDENT };

static inline long memory_bytes(int which) {
  long pages[2] = {0, 0};
  FILE* file = fopen("/proc/self/statm", "r");
  CHECK(file && fscanf(file, "%ld %ld", &pages[VIRTUAL], &pages[RESIDENT]) == 2);
  fclose(file);
  return pages[which] * sysconf(_SC_PAGESIZE);
}

static unsigned long long seed = 1;

/* A seeded random number from 0 to n - 1. */
static inline unsigned below(unsigned n) {
  seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(seed >> 33) % n;
}

static inline void require_separate_memory(void) {
  int x[1] = {1};
#ifdef _OPENACC
#pragma acc serial copyin(x)
#else
#pragma omp target map(to : x)
#endif
  *(volatile int*)x = 2;
  stop_unless(*(volatile int*)x == 1, "the device has memory of its own", __LINE__);
}

#endif
