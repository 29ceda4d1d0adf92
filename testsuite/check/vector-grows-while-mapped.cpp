/* A vector is resized while its elements are mapped. */
#include <vector>

#include "bugs.h"

int main(int argc, char** /*argv*/) {
  std::vector<double> values(n, 1);
  double* rho = values.data();
  /* named */
  ENTER(rho [0:n])
  if (argc > 1) {
    DELETE(rho [0:n])
  }
  /* reported: freed-while-mapped */
  values.resize(5000);
  return values[0] != 1;
}
