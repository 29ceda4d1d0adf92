/* A dot product, with OpenMP.

     ferry cc clang-19 dot.c -o dot      or      ferry cc gcc -fopenmp dot.c -o dot
     ./dot */
#include <omp.h>
#include <stdio.h>

enum { N = 100000 };
static double x[N], y[N];

int main(void) {
  for (int i = 0; i < N; i++) {
    x[i] = i;
    y[i] = 2;
  }

  double sum = 0;
#pragma omp target teams distribute parallel for map(to : x, y) reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += x[i] * y[i];

  printf("On device %d of %d, the dot product is %.0f.\n", omp_get_default_device(),
         omp_get_num_devices(), sum);
  return 0;
}
