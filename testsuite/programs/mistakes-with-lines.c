/* Makes the mistake that its argument names. A comment marks each line that an error must name. */
#include <signal.h>
#include <string.h>

#include "check.h"

void ferry_dump(void) __attribute__((weak));
static double grid[64];

static __attribute__((noinline)) void map_half(double* data) {
#ifdef _OPENACC
  /* acc-first */
#pragma acc enter data copyin(data[0 : 32])
#else
  /* omp-first */
#pragma omp target enter data map(to : data[0 : 32])
#endif
}

static __attribute__((noinline)) void map_all(double* data) {
#ifdef _OPENACC
  /* acc-second */
#pragma acc parallel loop copy(data[0 : 64])
#else
  /* omp-second */
#pragma omp target teams distribute parallel for map(data[0 : 64])
#endif
  for (int i = 0; i < 64; i++) data[i] = i;
}

static __attribute__((noinline)) void need(double* data) {
#ifdef _OPENACC
  /* acc-absent */
#pragma acc serial present(data[0 : 64])
#elif defined __clang__ || __GNUC__ >= 14
  /* omp-absent */
#pragma omp target map(present, tofrom : data[0 : 64])
#endif
  data[0] = 1;
}

static __attribute__((noinline)) void fault(long address) {
#ifdef _OPENACC
  /* acc-launch */
#pragma acc parallel loop async
#else
  /* omp-launch */
#pragma omp target teams distribute parallel for
#endif
  for (int i = 0; i < 64; i++) {
    /* store */
    if (i == 63) *(volatile int*)address = i;
  }
#pragma acc wait
}

static void own_handler(int number) { _exit(number + 100); }

int main(int argc, char** argv) {
  CHECK(argc == 3);
  double local[64] = {0};
  double* heap = calloc(64, sizeof *heap);
  double* data = !strcmp(argv[2], "static") ? grid : !strcmp(argv[2], "stack") ? local : heap;
  if (!strcmp(argv[2], "handled")) signal(SIGSEGV, own_handler);
  if (!strcmp(argv[1], "absent")) need(data);
  map_half(data);
  if (!strcmp(argv[1], "partly")) map_all(data);
  if (!strcmp(argv[1], "fault")) fault(16);
  if (!strcmp(argv[1], "host-fault"))
    *(volatile int*)(long)(argc - 3) = 0;  // NOLINT(clang-analyzer-core.*)
  if (!strcmp(argv[1], "dump") && ferry_dump) ferry_dump();
  free(heap);
  return 0;
}
