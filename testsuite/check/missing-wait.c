/* The host reads a result that is still queued. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  /* named */
  LOOP(BOTH(rho [0:n]) QUEUED(rho[0]))
  for (int i = 0; i < n; i++) rho[i] = 2;
  if (fixed) {
    WAIT
  }
  /* reported: missing-wait */
  for (int i = 0; i < n; i++) total += rho[i];
  WAIT
  free(rho);
  return total != 2 * n;
}
