/* libgomp and libomp in one process: one compiler builds the program, and the other builds it with
   -DLIBRARY. Both work on the same device copy, with teams, threads and `nowait`. */
#include <omp.h>

#include "check.h"

enum { N = 1000 };

#ifdef LIBRARY
long library_step(int* values) {
#else
long library_step(int* values);
static long own_step(int* values) {
#endif
  long sum = 0;
  int on_host = 1, amount[1] = {0};
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : amount) shared(amount)
    amount[0] = 1;
#pragma omp target teams distribute parallel for map(values[0 : N]) map(to : amount) nowait \
depend(inout : amount)
    for (int i = 0; i < N; i++) values[i] += amount[0];
#pragma omp taskwait
  }
#pragma omp target teams distribute parallel for map(values[0 : N]) reduction(+ : sum) map(sum) \
    nowait
  for (int i = 0; i < N; i++) sum += values[i];
#pragma omp taskwait
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return on_host ? -1 : sum;
}

#ifndef LIBRARY
int main(void) {
  int* values = calloc(N, sizeof *values);
#pragma omp target data map(tofrom : values[0 : N])
  {
    want("sum after the program's step", own_step(values), N);
    want("sum after the library's step", library_step(values), 2 * N);
    want("sum after another", own_step(values), 3 * N);
    want("host copy meanwhile", values[0], 0);
  }
  want("result", values[N - 1], 3);
  free(values);
  return bad;
}
#endif
