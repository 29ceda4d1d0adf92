/* A section is far too long. It is copied back, or read, or the program aborts later. */
#include "../bugs.h"

int main(int argc, char** argv) {
  double* rho = ones();
  const int how = argc > 1 ? argv[1][0] : 0;
  const int length = how == 'r' ? 4000 * n : 2 * n;
  puts("started");
  ENTER(rho [0:length])
  if (how == 'a') abort();
  LOOP(PRESENT(rho [0:length]))
  for (int i = 0; i < length; i++) rho[i] = 2;
  LEAVE(rho [0:length])
  free(rho);
  return 0;
}
