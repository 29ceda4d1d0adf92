/* A section reaches beyond its allocation. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  const int length = fixed ? n - 1 : n;
  /* reported: beyond-allocation */
  ENTER(rho [1:length])
  DELETE(rho [1:length])
  free(rho);
  return total != 0;
}
