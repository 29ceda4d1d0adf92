/* The host reads data that a kernel changed, with no update in between. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  /* named */
  ENTER(rho [0:n])
  LOOP(PRESENT(rho [0:n]))
  /* named */
  for (int i = 0; i < n; i++) rho[i] = 2;
  if (fixed) {
    PULL(rho [0:n])
  }
  /* reported: stale-host-read */
  for (int i = 0; i < n; i++) total += rho[i];
  DELETE(rho [0:n])
  free(rho);
  return total != 2 * n;
}
