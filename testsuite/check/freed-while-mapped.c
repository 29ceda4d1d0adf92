/* Host memory is freed while its mapping lives on. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  /* named */
  ENTER(rho [0:n])
  LOOP(PRESENT(rho [0:n]) reduction(+ : total))
  for (int i = 0; i < n; i++) total += 2 * rho[i];
  if (fixed) {
    DELETE(rho [0:n])
  }
  /* reported: freed-while-mapped */
  free(rho);
  return total != 2 * n;
}
