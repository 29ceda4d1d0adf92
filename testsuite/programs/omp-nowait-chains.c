/* 1000 chains of nowait target tasks: each kernel reads cells written by two other chains, ordered
   only by depend clauses.  Usage: [team]: generate the tasks inside a parallel region. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

enum { CHAINS = 1000, ROUNDS = 10, CELLS = CHAINS * (ROUNDS + 1) };
static unsigned cell[CELLS], expected[CELLS];

static void generate(void) {
  for (int i = CHAINS; i < CELLS; i++) {
    int a = i - CHAINS, b = i - 1 - below(CHAINS - 1), c = i - 1 - below(CHAINS - 1);
    expected[i] = 3 * expected[a] + expected[b] + 5 * expected[c] + 1;
#pragma omp target nowait map(alloc : cell) depend(in : cell[a], cell[b], cell[c]) \
    depend(out : cell[i])
    cell[i] = 3 * cell[a] + cell[b] + 5 * cell[c] + 1;
  }
#pragma omp taskwait
}

int main(int argc, char** argv) {
  require_separate_memory();
  for (int i = 0; i < CHAINS; i++) cell[i] = expected[i] = i + 1;
  long before = memory_bytes(RESIDENT);
#pragma omp target enter data map(to : cell)
  if (argc > 1 && !strcmp(argv[1], "team")) {
#pragma omp parallel num_threads(2)
#pragma omp single
    generate();
  } else
    generate();
  CHECK(cell[CELLS - 1] == 0);
#pragma omp target exit data map(from : cell)
  CHECK(!memcmp(cell, expected, sizeof cell) &&
        !omp_target_is_present(cell, omp_get_default_device()));
  printf("ok %d chains, %d kernels, RSS +%ld MiB\n", CHAINS, CELLS - CHAINS,
         (memory_bytes(RESIDENT) - before) >> 20);
  return 0;
}
