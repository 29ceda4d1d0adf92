/* Any number from 0 up names a queue that keeps its order, and new numbers take no new threads. */
#include <limits.h>
#include <openacc.h>

#include "check.h"

enum { NUMBERS = 5000 };

static int thread_count(void) {
  char line[256];
  int count = 0;
  FILE* file = fopen("/proc/self/status", "r");
  CHECK(file);
  while (fgets(line, sizeof line, file)) sscanf(line, "Threads: %d", &count);
  fclose(file);
  return count;
}

int main(void) {
  int* cells = calloc(NUMBERS, sizeof *cells);
  require_separate_memory();
  int before = thread_count();
  acc_copyin(cells, NUMBERS * sizeof *cells);
  for (int step = 1; step <= 2; step++) {
    for (int i = 0; i < NUMBERS; i++) {
#pragma acc serial present(cells[0 : NUMBERS]) async(INT_MAX - i * 429000)
      cells[i] = 10 * cells[i] + step;
    }
  }
  for (int i = 0; i < NUMBERS; i++) {
    acc_update_self_async(cells + i, sizeof *cells, INT_MAX - i * 429000);
    acc_wait(INT_MAX - i * 429000);
    CHECK(cells[i] == 12);
  }
  CHECK(thread_count() - before <= 128);
  acc_delete(cells, NUMBERS * sizeof *cells);
  free(cells);
  return 0;
}
