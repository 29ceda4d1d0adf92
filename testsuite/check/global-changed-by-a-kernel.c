/* The host reads a declared global that a kernel has changed. */
#include "bugs.h"

double rho[2] = {1, 1};
DECLARED(rho)

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  LOOP()
  /* named */
  for (int i = 0; i < 2; i++) rho[i] = 2;
  if (fixed) {
    FETCH(rho);
  }
  /* reported: stale-host-read */
  return rho[argc % 2] != 2;
}
