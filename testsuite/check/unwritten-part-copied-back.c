/* A kernel writes the inside of an array, and all of it is copied back. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  rho[0] = 2;
  const int first = fixed;
  LOOP(OUT(rho [first:n - first]))
  for (int i = 1; i < n; i++) rho[i] = 2;
  /* reported: unwritten-read */
  for (int i = 0; i < n; i++) total += rho[i];
  free(rho);
  return total != 2 * n;
}
