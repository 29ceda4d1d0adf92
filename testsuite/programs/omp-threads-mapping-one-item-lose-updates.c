/* OpenMP 5.2, map clause: the steps on entry and on exit each happen as one atomic operation,
   so threads that map the same item at once and update it atomically lose no update. */
#include <omp.h>

#include "check.h"

enum { STEPS = 4000 };
int main(void) {
  long bins[2] = {0, 0};
#pragma omp parallel for num_threads(4) schedule(static, 1)
  for (int s = 0; s < STEPS; s++) {
    int which = s / 4 % 2;
#pragma omp target map(tofrom : bins)
    {
#pragma omp atomic
      bins[which] += 3;
    }
  }
  want("first bin", bins[0], STEPS / 2 * 3);
  want("second bin", bins[1], STEPS / 2 * 3);
  want("present afterwards", !!omp_target_is_present(bins, omp_get_default_device()), 0);
  return bad;
}
