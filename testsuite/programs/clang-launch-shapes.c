/* Kernels whose launches a test reads from the virtual GPU's record. */
#include <omp.h>

#include "check.h"

enum { N = 1000000 };
static int values[N];

static void plain(int* p, long literal) {
#pragma omp target map(p[10 : 1])
  p[10] = (int)literal;
}

static void clauses(void) {
#pragma omp target teams distribute parallel for num_teams(7) thread_limit(64)
  for (int i = 0; i < N; i++) values[i] += 1;
}

static void short_loop(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1000; i++) values[i] += 1;
}

static long long_loop(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += values[i];
  return sum;
}

int main(void) {
#pragma omp target data map(to : values)
  {
    printf("%lx\n", (unsigned long)omp_get_mapped_ptr(values, omp_get_default_device()));
    plain(values, 0x1234);
    clauses();
    short_loop();
    want("sum", long_loop(), 0x1234 + N + 1000);
  }
  return bad;
}
