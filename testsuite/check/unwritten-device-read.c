/* A kernel reads data that was allocated on the device but never sent. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  /* named */
  CREATE(rho [0:n])
  if (fixed) {
    PUSH(rho [0:n])
  }
  LOOP(PRESENT(rho [0:n]))
  /* reported: unwritten-read */
  for (int i = 0; i < n; i++) rho[i] += 1;
  LEAVE(rho [0:n])
  for (int i = 0; i < n; i++) total += rho[i];
  free(rho);
  return total != 2 * n;
}
