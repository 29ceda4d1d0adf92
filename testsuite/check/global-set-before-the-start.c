/* A declared global is set on the host before the first construct. */
#include "bugs.h"

double rho[2] = {1, 1};
DECLARED(rho)

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double total = 0;
  rho[0] = 2;
  if (fixed) {
    SEND(rho);
  }
  LOOP(reduction(+ : total))
  /* reported: stale-device-read */
  for (int i = 0; i < 1000; i++) total += rho[i / 1000];
  return total != 2 * n;
}
