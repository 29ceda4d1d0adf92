/* Threads that no OpenMP team has made each queue a chain of nowait directives on a row of their
   own, and all map one table. */
#include <omp.h>
#include <pthread.h>

#include "check.h"

enum { THREADS = 3, ROUNDS = 40, WIDTH = 64 };
static long rows[THREADS][WIDTH], table[WIDTH];
static pthread_barrier_t all_done;

static void* chain(void* argument) {
  long* row = argument;
  for (int round = 1; round <= ROUNDS; round++) {
#pragma omp target enter data nowait map(to : row[0 : WIDTH]) depend(out : row[0])
#pragma omp target nowait map(alloc : row[0 : WIDTH]) map(to : table) depend(inout : row[0])
    for (int i = 0; i < WIDTH; i++) row[i] += table[i];
    if (round % 2 == 0) {
#pragma omp target update nowait from(row[0 : WIDTH]) depend(inout : row[0])
#pragma omp target exit data map(release : row[0 : WIDTH]) depend(inout : row[0])
    } else {
#pragma omp target exit data nowait map(from : row[0 : WIDTH]) depend(inout : row[0])
    }
    if (round % 5 == 0) {
#pragma omp taskwait
      for (int i = 0; i < WIDTH; i++) CHECK(row[i] == (long)round * i);
    }
  }
  /* libomp 19 crashes if a thread that has used its hidden helpers exits while they work. */
  pthread_barrier_wait(&all_done);
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  require_separate_memory();
  for (int i = 0; i < WIDTH; i++) table[i] = i;
  pthread_barrier_init(&all_done, NULL, THREADS);
  for (int t = 0; t < THREADS; t++) CHECK(!pthread_create(&threads[t], NULL, chain, rows[t]));
  for (int t = 0; t < THREADS; t++) CHECK(!pthread_join(threads[t], NULL));
  CHECK(!omp_target_is_present(table, omp_get_default_device()));
  return 0;
}
