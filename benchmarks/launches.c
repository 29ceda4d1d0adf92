/* Launches a kernel that does next to nothing, on eight present arrays and with four scalars.
   usage: launches COUNT */
#include <stdlib.h>

#include "directives.h"

#define FIELDS u [0:n], v [0:n], w [0:n], p [0:n], q [0:n], r [0:n], s [0:n], t [0:n]
#ifdef _OPENACC
#define SERIAL EXPANDED_PRAGMA(acc serial present(FIELDS))
#else
#define SERIAL EXPANDED_PRAGMA(omp target map(tofrom : FIELDS))
#endif

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  /* They depend on argc, so that the compiler must pass them. */
  long count = atol(argv[1]), n = 32L * argc;
  double width = argc, height = 3 * argc;
  double *u = calloc(8 * n, sizeof *u), *v = u + n, *w = v + n, *p = w + n, *q = p + n, *r = q + n,
         *s = r + n, *t = s + n;
  ENTER(FIELDS)
  for (long launch = 0; launch < count; launch++) {
    double change = (double)launch;
    SERIAL
    u[n - 1] += change + width * (v[0] + w[0] + p[0]) + height * (q[0] + r[0] + s[0] + t[0]);
  }
  LEAVE(FIELDS)
  int ok = 2 * (long)u[n - 1] == count * (count - 1);
  free(u);
  return !ok;
}
