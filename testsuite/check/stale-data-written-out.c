/* A checkpoint is written from the old copy. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  /* named */
  ENTER(rho [0:n])
  LOOP(PRESENT(rho [0:n]))
  /* named */
  for (int i = 0; i < n; i++) rho[i] = 2;
  if (fixed) {
    PULL(rho [0:n])
  }
  FILE* file = tmpfile();
  /* reported: stale-host-read */
  total = 2.0 * fwrite(rho, sizeof *rho, n, file);
  fclose(file);
  DELETE(rho [0:n])
  free(rho);
  return total != 2 * n;
}
