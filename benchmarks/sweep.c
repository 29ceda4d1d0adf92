/* Sweeps over arrays that are all present, in the same order each time, as a time step does.
   usage: sweep ARRAYS MIB_EACH
   Prints the microseconds for one array. */
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"
#include "directives.h"

enum { SWEEPS = 20 };

int main(int argc, char** argv) {
  const int count = argc == 3 ? atoi(argv[1]) : 0;
  const long n = argc == 3 ? (atol(argv[2]) << 20) / (long)sizeof(double) : 0;
  if (count < 1 || n < 1) {
    fputs("usage: sweep ARRAYS MIB_EACH\n", stderr);
    return 2;
  }
  double** arrays = (double**)malloc(count * sizeof *arrays);
  for (int index = 0; index < count; index++) {
    double* a = arrays[index] = calloc(n, sizeof *a);
    ENTER(a [0:n])
  }

  double start = 0;
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    /* By now evicted data has its host memory. */
    if (sweep == 2) start = now();
    for (int index = 0; index < count; index++) {
      double* a = arrays[index];
      LOOP(PRESENT(a [0:n]))
      for (long i = 0; i < n; i++) a[i] += index;
    }
  }
  const double seconds = (now() - start) / (SWEEPS - 2) / count;

  int ok = 1;
  for (int index = 0; index < count; index++) {
    double* a = arrays[index];
    LEAVE(a [0:n])
    for (long i = 0; i < n; i++) ok &= a[i] == SWEEPS * index;
    free(a);
  }
  free((void*)arrays);
  printf("sweep %.3f %s\n", 1e6 * seconds, ok ? "ok" : "WRONG");
  return !ok;
}
