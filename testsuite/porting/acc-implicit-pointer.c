/* Pointers that no clause names lead into present data. It needs --rules nvidia. */
#include "check.h"

enum { N = 100, STEPS = 9 };

static void __attribute__((noinline)) advance(double* next, const double* now, long stamp) {
  /* advance */
#pragma acc parallel loop default(present)
  for (int i = 0; i < N - 1; i++) next[i] = now[i] + (stamp > 0);
}

static void __attribute__((noinline)) twice(double* values) {
#pragma acc kernels
  values[0] *= 2;
}

int main(void) {
  double *even = calloc(N, sizeof *even), *odd = calloc(N, sizeof *odd);
  /* Without a device's copy they are the program's own business. */
  if (getenv("ALSO_UNMAPPED"))
    for (int step = 0; step < STEPS; step++) advance(odd + 1, even + 1, 0);
#pragma acc data copy(even[0 : N], odd[0 : N])
  {
    for (long step = 0; step < STEPS; step++)
      advance((step % 2 ? even : odd) + 1, (step % 2 ? odd : even) + 1, (step + 1) << 36);
    twice(odd + N - 1);
  }
  want("the first element", (long)odd[1], STEPS);
  want("the last one", (long)odd[N - 1], 2L * STEPS);
  free(even);
  free(odd);
  return bad;
}
