/* A synchronous update fetches what a queued kernel is writing. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  ENTER(rho [0:n])
  /* named */
  LOOP(PRESENT(rho [0:n]) QUEUED(rho[0]))
  for (int i = 0; i < n; i++) rho[i] = 2;
  if (fixed) {
    WAIT
  }
  /* reported: missing-wait */
  PULL(rho [0:n])
  for (int i = 0; i < n; i++) total += rho[i];
  WAIT
  DELETE(rho [0:n])
  free(rho);
  return total != 2 * n;
}
