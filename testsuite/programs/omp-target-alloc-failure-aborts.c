/* OpenMP 5.2, omp_target_alloc: a request that cannot be met returns a null pointer, and the
   device can still be used afterwards. */
#include <omp.h>
#include <stdint.h>

#include "check.h"

int main(void) {
  int dev = omp_get_default_device(), value = 1;
  size_t sizes[] = {(size_t)1 << 60, SIZE_MAX / 2, SIZE_MAX - 8};
  for (int i = 0; i < 3; i++)
    want("impossible request gave memory", omp_target_alloc(sizes[i], dev) != NULL, 0);
  void* small = omp_target_alloc(64, dev);
  want("small request gave memory", small != NULL, 1);
  omp_target_free(small, dev);
#pragma omp target map(tofrom : value)
  value += 1;
  want("region afterwards", value, 2);
  return bad;
}
