/* An array of pointers to local and static rows is mapped without its rows. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  static double other[8] = {1};
  double rho[8] = {1}, total = 0;
  double* rows[2] = {rho, other};
  if (fixed) {
    ENTER(rho, other)
    rows[0] = DEVICE_POINTER(rho);
    rows[1] = DEVICE_POINTER(other);
  }
  LOOP(IN(rows) reduction(+ : total))
  /* reported: host-memory-in-kernel */
  for (int i = 0; i < 2; i++) total += rows[i][0];
  DELETE(rho, other)
  return total != 2;
}
