/* memcpy changes the host copy behind the device. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  double* twos = ones();
  for (int i = 0; i < n; i++) twos[i] = 2;
  /* named */
  ENTER(rho [0:n])
  /* named */
  memcpy(rho, twos, n * sizeof *rho);
  free(twos);
  if (fixed) {
    PUSH(rho [0:n])
  }
  LOOP(PRESENT(rho [0:n]) reduction(+ : total))
  /* reported: stale-device-read */
  for (int i = 0; i < n; i++) total += rho[i];
  DELETE(rho [0:n])
  free(rho);
  return total != 2 * n;
}
