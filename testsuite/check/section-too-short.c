/* The mapped section is one element shorter than the loop. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  const int mapped = fixed ? n : n - 1;
  /* named */
  LOOP(BOTH(rho [0:mapped]))
  /* reported: outside-section */
  for (int i = 0; i < n; i++) rho[i] = 2;
  for (int i = 0; i < n; i++) total += rho[i];
  free(rho);
  return total != 2 * n;
}
