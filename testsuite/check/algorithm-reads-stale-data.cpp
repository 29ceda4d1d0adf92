/* The standard library reads what a kernel has changed. */
#include <numeric>
#include <vector>

#include "bugs.h"

int main(int argc, char** /*argv*/) {
  std::vector<double> values(n, 1);
  double* rho = values.data();
  /* named */
  ENTER(rho [0:n])
  LOOP(PRESENT(rho [0:n]))
  /* named */
  for (int i = 0; i < n; i++) rho[i] = 2;
  if (argc > 1) {
    PULL(rho [0:n])
  }
  /* reported: stale-host-read */
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  DELETE(rho [0:n])
  return total != 2 * n;
}
