/* The host overwrites an array whose upload is still queued. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  double* copy = ones();
  /* named */
  LOOP(IN(rho [0:n]) OUT(copy [0:n]) QUEUED(rho[0]))
  for (int i = 0; i < n; i++) copy[i] = 2 * rho[i];
  if (fixed) {
    WAIT
  }
  /* reported: missing-wait */
  for (int i = 0; i < n; i++) rho[i] = 0;
  WAIT
  for (int i = 0; i < n; i++) total += copy[i] + rho[i];
  free(copy);
  free(rho);
  return total != 2 * n;
}
