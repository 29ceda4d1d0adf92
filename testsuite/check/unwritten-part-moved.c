/* Unwritten cells go through an update and two copies before anything uses them. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int first = argc > 1 ? 0 : 1;
  double *rho = ones(), *saved = ones(), total = 0;
  /* named */
  CREATE(rho [0:n])
  LOOP(PRESENT(rho [0:n]))
  for (int i = first; i < n; i++) rho[i] = 2;
  PULL(rho [0:n])
  DELETE(rho [0:n])
  memcpy(saved, rho, n * sizeof *rho);
  /* named */
  memmove(saved + 1, saved, (n - 1) * sizeof *saved);
  for (int i = 2; i < n; i++) total += saved[i];
  /* reported: unwritten-read */
  total += saved[1];
  free(rho);
  free(saved);
  return total != 2 * (n - 1);
}
