/* Seeded graphs of host tasks, target tasks on every device and synchronous regions, ordered only
   by their dependences, give the result of running them one by one. */
#include <omp.h>
#include <string.h>

#include "check.h"

enum { CELLS = 24, TASKS = 1500 };

/* Host tasks use only the first `shared` cells, so that some chains never meet one. */
static void run_graph(unsigned* cell, unsigned shared) {
  unsigned expected[CELLS];
  for (unsigned i = 0; i < CELLS; i++) cell[i] = expected[i] = i;
  for (unsigned task = 0; task < TASKS; task++) {
    unsigned kind = below(10), range = kind < 2 && shared ? shared : CELLS;
    unsigned to = below(range), from = (to + 1 + below(range - 1)) % range;
    unsigned *out = &cell[to], *in = &cell[from];
    int number = (int)below((unsigned)omp_get_num_devices());
    expected[to] = 3 * expected[to] + expected[from] + task;
    if (kind < 2 && shared) {
#pragma omp task depend(in : in[0]) depend(inout : out[0])
      out[0] = 3 * out[0] + in[0] + task;
    } else if (kind == 2) {
#pragma omp target device(number) map(to : in[0 : 1]) map(out[0 : 1]) depend(in : in[0]) \
    depend(inout : out[0])
      out[0] = 3 * out[0] + in[0] + task;
    } else if (kind == 3) {
      omp_depend_t writes;
#pragma omp depobj(writes) depend(inout : out[0])
#pragma omp target nowait device(number) map(to : in[0 : 1]) map(out[0 : 1]) depend(in : in[0]) \
    depend(depobj : writes)
      out[0] = 3 * out[0] + in[0] + task;
#pragma omp depobj(writes) destroy
    } else {
#pragma omp target nowait device(number) map(to : in[0 : 1]) map(out[0 : 1]) depend(in : in[0]) \
    depend(inout : out[0])
      out[0] = 3 * out[0] + in[0] + task;
    }
  }
#pragma omp taskwait
  want("cells that differ", memcmp(cell, expected, sizeof expected), 0);
}

/* The last to let go of the data copies it back, and that must wait for the kernel. */
static void region_ends_first(void) {
  int value[1] = {1};
#pragma omp target data map(tofrom : value)
  {
#pragma omp target nowait map(tofrom : value)
    value[0] = 2;
  }
#pragma omp taskwait
  want("value from a task that outlived its data region", value[0], 2);
}

int main(void) {
  static unsigned cells[4][CELLS];
  require_separate_memory();
  run_graph(cells[0], 0);
  run_graph(cells[1], 6);
  for (int round = 0; round < 100; round++) region_ends_first();
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    run_graph(cells[2], 0);
    run_graph(cells[3], 6);
  }
  return bad;
}
