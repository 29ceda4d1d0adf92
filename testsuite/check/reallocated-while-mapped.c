/* An array grows while it is mapped. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  /* named */
  ENTER(rho [0:n])
  if (fixed) {
    DELETE(rho [0:n])
  }
  /* reported: freed-while-mapped */
  double* volatile larger = realloc(rho, 2L * n * sizeof *rho);
  free(larger);
  return total != 0;
}
