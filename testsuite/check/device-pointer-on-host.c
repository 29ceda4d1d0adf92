/* The host follows a pointer to device memory. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  /* named */
  ENTER(rho [0:n])
  const double* values = fixed ? rho : DEVICE_POINTER(rho);
  /* reported: device-pointer-on-host */
  for (int i = 0; i < n; i++) total += 2 * values[i];
  DELETE(rho [0:n])
  free(rho);
  return total != 2 * n;
}
