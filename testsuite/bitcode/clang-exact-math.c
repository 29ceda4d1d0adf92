/* The math functions that need no libdevice give what the host's do, bit for bit. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { results = 32 };

#pragma omp declare target
static void evaluate(double x, double y, double* out) {
  const float a = (float)x;
  const float b = (float)y;
  const int whole = isfinite(x) ? (int)x : 0;
  const double all[results] = {
      sqrt(x),           sqrtf(a),           fabs(x),        fabsf(a),
      fma(x, y, -x * y), fmaf(a, b, -a * b), fmin(x, y),     fminf(a, b),
      fmax(x, y),        fmaxf(a, b),        copysign(y, x), copysignf(b, a),
      floor(x),          floorf(a),          ceil(x),        ceilf(a),
      trunc(x),          truncf(a),          round(x),       roundf(a),
      rint(x),           rintf(a),           nearbyint(x),   nearbyintf(a),
      !!isnan(x),        !!isnan(a),         !!isinf(x),     !!isinf(a),
      !!isfinite(x),     !!isfinite(a),      abs(whole),     (double)llabs(whole * 5000000000LL)};
  for (int index = 0; index < results; ++index) out[index] = all[index];
}
#pragma omp end declare target

int main(void) {
  const double values[] = {2.5,     -2.5, 3.5,      0.49999999999999994, -0.3,
                           1e6 / 3, 0,    INFINITY, -INFINITY,           NAN};
  for (size_t which = 0; which < sizeof values / sizeof *values; ++which) {
    const double x = values[which];
    double host[results];
    double device[results];
    evaluate(x, 0.1, host);
#pragma omp target map(from : device)
    evaluate(x, 0.1, device);
    for (int index = 0; index < results; ++index) {
      const int is_same = isnan(host[index]) ? isnan(device[index])
                                             : host[index] == device[index] &&
                                                   !signbit(host[index]) == !signbit(device[index]);
      if (is_same) continue;
      printf("function %d of %a: got %a, wanted %a\n", index, x, device[index], host[index]);
      return 1;
    }
  }
  return 0;
}
