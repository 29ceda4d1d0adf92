/* A section reaches beyond a local array. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  const int fixed = argc > 1;
  double rho[100];
  for (int i = 0; i < 100; i++) rho[i] = i;
  const int length = fixed ? 100 : n / 9;
  double* start = rho;
  /* reported: beyond-allocation */
  ENTER(start [0:length])
  DELETE(start [0:length])
  return rho[0] != 0;
}
