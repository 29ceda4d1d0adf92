/* Allocates untouched device memory until it gets NULL, frees it and goes on, three times, as
   OpenACC or as OpenMP. Address space is capped at 2 GiB above the start.
   Usage: [nolimit], for a GPU: fill its own memory. */
#include <string.h>
#include <sys/resource.h>

#include "check.h"

static int kept[1];

#ifdef _OPENACC
#include <openacc.h>

static void* allocate(size_t n) { return acc_malloc(n); }
static void deallocate(void* p) { acc_free(p); }
static void hold(void) { acc_copyin(kept, sizeof kept); }
static void release(void) { acc_copyout(kept, sizeof kept); }
static void launch(void) {
  int one[1] = {1};
#pragma acc serial present(kept) copyin(one)
  kept[0] += one[0];
}
#else
#include <omp.h>

static void* allocate(size_t n) { return omp_target_alloc(n, omp_get_default_device()); }
static void deallocate(void* p) { omp_target_free(p, omp_get_default_device()); }
static void hold(void) {
#pragma omp target enter data map(to : kept)
}
static void release(void) {
#pragma omp target exit data map(from : kept)
}
static void launch(void) {
  int one[1] = {1};
#pragma omp target map(kept) map(to : one)
  kept[0] += one[0];
}
#endif

enum { MAX_BLOCKS = 4096, CYCLES = 3 };
static void* blocks[MAX_BLOCKS];

int main(int argc, char** argv) {
  const size_t block = (size_t)256 << 20;
  int got[CYCLES];
  require_separate_memory();
  if (argc == 1 || strcmp(argv[1], "nolimit") != 0) {
    struct rlimit limit;
    CHECK(!getrlimit(RLIMIT_AS, &limit));
    rlim_t bytes = memory_bytes(VIRTUAL) + (2L << 30);
    if (bytes < limit.rlim_cur) limit.rlim_cur = bytes;
    CHECK(!setrlimit(RLIMIT_AS, &limit));
  }
  hold();
  for (int c = 0; c < CYCLES; c++) {
    int n = 0;
    CHECK(!allocate((size_t)1 << 50));
    while (n < MAX_BLOCKS && (blocks[n] = allocate(block))) n++;
    CHECK(n > 0 && n < MAX_BLOCKS);
    for (int i = 0; i < 5; i++) CHECK(!allocate(block));
    for (got[c] = n; n > 0; n--) deallocate(blocks[n - 1]);
    CHECK(got[c] >= got[0] - 1);
    launch();
  }
  CHECK(kept[0] == 0);
  release();
  CHECK(kept[0] == CYCLES);
  printf("ok exhausted after %d, %d and %d blocks of 256 MiB and recovered\n", got[0], got[1],
         got[2]);
  return 0;
}
