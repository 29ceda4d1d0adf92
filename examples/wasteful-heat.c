/* Heat spreads along a rod, with directives that waste time and one that is wrong. The README shows
   what Ferry says of them.

     gcc -g -O2 -fopenacc -foffload=disable wasteful-heat.c -o heat
     ferry run --profile -- ./heat
     ferry run -- ./heat wrong */
#include <stdio.h>

enum { CELLS = 100000, STEPS = 500 };
static double now[CELLS], next[CELLS], conductivity[CELLS];

static void step(void) {
#pragma acc parallel loop present(now, next) copyin(conductivity) async(1)
  for (int i = 1; i < CELLS - 1; i++)
    next[i] = now[i] + conductivity[i] * (now[i - 1] - 2 * now[i] + now[i + 1]);
#pragma acc parallel loop present(now, next) async(1)
  for (int i = 1; i < CELLS - 1; i++) now[i] = next[i];
}

int main(int argc, char** argv __attribute__((unused))) {
  const int mapped = argc > 1 ? CELLS - 1 : CELLS;
  for (int i = 0; i < CELLS; i++) conductivity[i] = 0.25;
  now[0] = 100;

#pragma acc enter data copyin(now[0 : mapped]) create(next)
  for (int count = 1; count <= STEPS; count++) {
    step();
    if (count % 4 == 0) {
#pragma acc update self(now[0 : 16]) wait(1)
    }
  }
#pragma acc exit data delete (now, next)
  printf("The tenth cell is at %.2f degrees.\n", now[10]);
  return 0;
}
