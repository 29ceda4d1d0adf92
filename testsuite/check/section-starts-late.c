/* A stencil reads the element before its section. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  const int first = fixed ? 499 : 500;
  LOOP(IN(rho [first:n - first]) reduction(+ : total))
  /* reported: outside-section */
  for (int i = 500; i < n; i++) total += 4 * rho[i - 1];
  free(rho);
  return total != 2 * n;
}
