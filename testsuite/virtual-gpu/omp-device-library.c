/* What kernels get from their C library: printf, malloc, and libm or libdevice. The host's libm
   gives the right values. It prints the same lines on the device and then on the host. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { points = 40 };

/* clang-format off */
#define FUNCTIONS(F)                                                                               \
  F(sin, x) F(cos, x * 1e6) F(tan, x) F(asin, x / 8) F(acos, x / 8) F(atan, x) F(atan2, x, 1 - x)  \
  F(sinh, x) F(cosh, x) F(tanh, x) F(asinh, x) F(exp, x) F(exp2, x) F(expm1, x / 100)              \
  F(log, x * x) F(log2, x * x) F(log10, x * x) F(log1p, x * x) F(pow, x * x, x) F(sqrt, x * x + 1) \
  F(cbrt, x) F(hypot, x, 2) F(erf, x) F(erfc, x) F(tgamma, x * x / 4) F(fmod, x * 1e5, 0.3f)       \
  F(remainder, x, 0.7f) F(floor, x) F(ceil, x) F(round, x) F(trunc, x) F(rint, x) F(fabs, x)       \
  F(fmin, x, 1) F(fdim, x, 1) F(ldexp, x, 9) F(logb, x) F(nextafter, x, 0) F(copysign, 2, x)
/* clang-format on */
#define NAME(name, ...) #name,
#define DOUBLE(name, ...) *results++ = name(__VA_ARGS__);
#define SINGLE(name, ...) *results++ = name##f(__VA_ARGS__);

static const char* const names[] = {FUNCTIONS(NAME)};
enum { functions = sizeof names / sizeof *names };

#pragma omp declare target
static float point(int index) { return ((float)index * 0.375f) - 7.25f; }
static void in_double(double x, double* results) { FUNCTIONS(DOUBLE) }
static void in_single(float x, float* results) { FUNCTIONS(SINGLE) }

static void print(void) {
  printf("%d|%5u|%-4x|%ld|%c|%s|%8.3s|%%\n", -1, 2U, 255U, -5000000000L, 'c', "text", "longer");
  printf("%d %.2f %e %g %+08.1f\n", 1, 1.5, 1e-7, 100000.0, 2.25);
}
#pragma omp end declare target

static int count_wrong_values(void) {
  double doubles[points][functions];
  float singles[points][functions];
#pragma omp target teams distribute parallel for map(from : doubles, singles)
  for (int index = 0; index < points; index++) {
    in_double(point(index), doubles[index]);
    in_single(point(index), singles[index]);
  }
  int wrong = 0;
  for (int index = 0; index < points; index++) {
    double right[functions];
    float right_single[functions];
    in_double(point(index), right);
    in_single(point(index), right_single);
    for (int f = 0; f < functions; f++) {
      if (fabs(doubles[index][f] - right[f]) <= 2e-14 * fabs(right[f]) &&
          fabsf(singles[index][f] - right_single[f]) <= 1e-5f * fabsf(right_single[f])) {
        continue;
      }
      printf("%s at %g: %a and %a, not %a and %a\n", names[f], point(index), doubles[index][f],
             singles[index][f], right[f], right_single[f]);
      wrong++;
    }
  }
  return wrong;
}

static long sum_through_the_heap(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int length = 1; length <= 100; length++) {
    volatile int* cells = malloc(length * sizeof *cells);
    for (int i = 0; i < length; i++) cells[i] = 1;
    for (int i = 0; i < length; i++) sum += cells[i];
    free((void*)cells);
  }
  return sum;
}

int main(void) {
#pragma omp target
  print();
  print();
  return count_wrong_values() > 0 || sum_through_the_heap() != 5050;
}
