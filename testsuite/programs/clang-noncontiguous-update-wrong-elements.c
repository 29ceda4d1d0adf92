/* OpenMP 5.2, target update: an array section need not be contiguous; exactly the elements
   it selects are moved. */

#include "check.h"

int main(void) {
  int cube[4][3][5] = {{{0}}};
#pragma omp target data map(to : cube)
  {
#pragma omp target
    for (int n = 0; n < 60; n++) cube[n / 15][n / 5 % 3][n % 5] = n + 1;
#pragma omp target update from(cube[1 : 2][1 : 2][2 : 3])
  }
  for (int n = 0; n < 60; n++) {
    int i = n / 15, j = n / 5 % 3, k = n % 5;
    want("element", cube[i][j][k], i >= 1 && i < 3 && j >= 1 && k >= 2 ? n + 1 : 0);
  }
  return bad;
}
