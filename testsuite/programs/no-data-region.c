/* A first port, whose every kernel copies its array both ways. The kernels take far longer on a CPU
   than the copies do. The argument is how many steps it makes. */
#include "check.h"
#include "directives.h"

enum { N = 20000, ROUNDS = 16 };
static double field[N];

int main(int argc, char** argv) {
  CHECK(argc == 2);
  for (int step = 0; step < atoi(argv[1]); step++) {
    /* first */
    LOOP(BOTH(field))
    for (int i = 0; i < N; i++)
      for (int k = 0; k < ROUNDS; k++) field[i] = 1 / (2 + field[i]) + step;
    /* second */
    LOOP(BOTH(field))
    for (int i = 0; i < N; i++)
      for (int k = 0; k < ROUNDS; k++) field[i] = 1 / (3 + field[i]) + step;
    /* third */
    LOOP(BOTH(field))
    for (int i = 0; i < N; i++)
      for (int k = 0; k < ROUNDS; k++) field[i] = 1 / (4 + field[i]) + step;
  }
  CHECK(field[0] > 0);
  return 0;
}
