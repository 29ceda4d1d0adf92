/* One data environment for two compilers: this OpenMP program (Clang) maps an array, and
   mixed-library.f90 (gfortran -fopenacc -shared -fPIC) must find it present and work on the same
   copy. */
#include <stdio.h>
void scale_by_ten(double* values, int count);
int main(void) {
  double values[100];
  for (int i = 0; i < 100; i++) values[i] = 1;
#pragma omp target data map(tofrom : values)
  {
#pragma omp target
    for (int i = 0; i < 100; i++) values[i] += 1;
    scale_by_ten(values, 100);
  }
  if (values[99] != 20) printf("value: got %g, wanted 20\n", values[99]);
  return values[99] != 20;
}
