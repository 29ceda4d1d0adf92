/* A struct is mapped without the array it points to, so a kernel writes host memory. */
#include "bugs.h"

struct field {
  double* values;
};

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double *rho = ones(), total = 0;
  struct field f = {rho};
  ENTER(f)
  if (fixed) {
    ENTER(f.values [0:n])
  }
  LOOP(PRESENT(f))
  /* reported: host-memory-in-kernel */
  for (int i = 0; i < n; i++) f.values[i] = 2;
  if (fixed) {
    LEAVE(f.values [0:n])
  }
  DELETE(f)
  for (int i = 0; i < n; i++) total += rho[i];
  free(rho);
  return total != 2 * n;
}
