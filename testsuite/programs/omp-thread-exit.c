/* 1000 short-lived threads each queue a chain of nowait kernels, and exit after a taskwait.  Usage:
   [nowait]: leave the wait to the end of the thread's implicit parallel region, that is, to its
   exit. */
#include <omp.h>
#include <pthread.h>
#include <string.h>

#include "stress.h"

enum { WAVES = 125, WIDTH = 8, KERNELS = 10 };
static long cell[WAVES * WIDTH];
static int wait_first;

static void* worker(void* arg) {
  long id = (long)arg;
  for (int k = 0; k < KERNELS; k++) {
#pragma omp target nowait map(alloc : cell) depend(inout : cell[id])
    cell[id] = 2 * cell[id] + id;
  }
  if (wait_first) {
#pragma omp taskwait
  }
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t threads[WIDTH];
  long warm = 0;
  wait_first = argc == 1 || strcmp(argv[1], "nowait") != 0;
  require_separate_memory();
#pragma omp target enter data map(to : cell)
  double start = now();
  for (long w = 0; w < WAVES; w++) {
    if (w == 10) warm = memory_bytes(RESIDENT);
    for (long t = 0; t < WIDTH; t++)
      CHECK(!pthread_create(&threads[t], NULL, worker, (void*)(w * WIDTH + t)));
    for (int t = 0; t < WIDTH; t++) CHECK(!pthread_join(threads[t], NULL));
#pragma omp target update from(cell)
    for (long id = w * WIDTH; id < (w + 1) * WIDTH; id++)
      CHECK(cell[id] == id * ((1 << KERNELS) - 1));
  }
#pragma omp target exit data map(release : cell)
  long grown = (memory_bytes(RESIDENT) - warm) >> 10;
  printf("%s %d threads, %.2f s, RSS %+ld KiB\n", grown < 16384 ? "ok" : "FAIL", WAVES * WIDTH,
         now() - start, grown);
  return grown >= 16384;
}
