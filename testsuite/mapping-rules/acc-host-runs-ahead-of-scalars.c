/* On the host device, regions that GCC gives a scalar both ways still run beside the host. The
   first ends only after the host has queued them all and changed the scalar again. */
#include "flag.h"

enum { ROUNDS = 5 };

int main(void) {
  alarm(60);
  int seen[ROUNDS] = {0};
  const uintptr_t released = make_flag();
#pragma acc data copy(seen)
  {
    volatile int last = 0;
    for (int round = 0; round < ROUNDS; round++) {
      last = round;
#pragma acc serial async(round % 2)
      {
        while (!FLAG(released)) {
        }
        seen[round] = 10 * round + last;
      }
    }
    last = -1;
    FLAG(released) = 1;
#pragma acc wait
    want("the host's last value", last, -1);
  }
  for (int round = 0; round < ROUNDS; round++) want("what a region saw", seen[round], 11 * round);
  return bad;
}
