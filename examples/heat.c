/* Heat spreads along a rod, with OpenACC.

     gcc -fopenacc -foffload=disable heat.c -o heat
     ferry run -- ./heat */
#include <openacc.h>
#include <stdio.h>

enum { CELLS = 101, STEPS = 2000 };

int main(void) {
  double now[CELLS] = {0}, next[CELLS];
  now[0] = 100; /* The left end is held at 100 degrees, and the right end at 0. */

  /* The arrays stay on the device for all the steps. Only `now` comes back. */
#pragma acc data copy(now) create(next)
  for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop present(now, next)
    for (int i = 1; i < CELLS - 1; i++)
      next[i] = now[i] + 0.25 * (now[i - 1] - 2 * now[i] + now[i + 1]);
#pragma acc parallel loop present(now, next)
    for (int i = 1; i < CELLS - 1; i++) now[i] = next[i];
  }

  printf("On %s, the middle of the rod is at %.2f degrees after %d steps.\n",
         acc_get_property_string(0, acc_device_current, acc_property_name), now[CELLS / 2], STEPS);
  return 0;
}
