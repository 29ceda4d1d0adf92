/* 1000 async queues: each kernel reads cells written on two other queues, ordered only by
   cross-queue waits (clause, directive and routine in turn).  Usage: [distance between queue
   numbers = 1]. */
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

enum { QUEUES = 1000, ROUNDS = 10, CELLS = QUEUES * (ROUNDS + 1) };
static unsigned cell[CELLS], expected[CELLS];

int main(int argc, char** argv) {
  int stride = argc > 1 ? atoi(argv[1]) : 1;
  CHECK(stride > 0 && stride <= 2000000);
  require_separate_memory();
  for (int i = 0; i < QUEUES; i++) cell[i] = expected[i] = i + 1;
  long before = memory_bytes(RESIDENT);
  acc_copyin(cell, sizeof cell);
  for (int i = QUEUES; i < CELLS; i++) {
    int a = i - 1, b = i - 1 - below(QUEUES - 1);
    int q = i % QUEUES * stride, qa = a % QUEUES * stride, qb = b % QUEUES * stride;
    expected[i] = 3 * expected[a] + expected[b] + 1;
    if (i % 3 == 0) {
#pragma acc serial present(cell) wait(qa, qb) async(q)
      cell[i] = 3 * cell[a] + cell[b] + 1;
      continue;
    }
    if (i % 3 == 1) {
#pragma acc wait(qa, qb) async(q)
    } else {
      acc_wait_async(qa, q);
      acc_wait_async(qb, q);
    }
#pragma acc serial present(cell) async(q)
    cell[i] = 3 * cell[a] + cell[b] + 1;
  }
  acc_wait_all_async(0);
  acc_copyout_async(cell, sizeof cell, 0);
  acc_wait(0);
  CHECK(!memcmp(cell, expected, sizeof cell));
  acc_wait_all();
  CHECK(acc_async_test_all() && !acc_is_present(cell, sizeof cell));
  long grown = (memory_bytes(RESIDENT) - before) >> 20;
  printf("%s %d queues, %d kernels, RSS +%ld MiB\n", grown < 512 ? "ok" : "FAIL", QUEUES,
         CELLS - QUEUES, grown);
  return grown >= 512;
}
