/* OpenMP 5.2, map and target update: sizes and offsets above 4 GiB keep all their bits.
   Reserves a little over 4 GiB on each side, but touches only a few pages. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

int main(void) {
  size_t far = ((size_t)1 << 32) + 16, size = far + 16;
  char* big = malloc(size);
  if (!big) {
    puts("host allocation: got null, wanted 4 GiB");
    return 1;
  }
#pragma omp target data map(alloc : big[0 : size])
  {
    want("far byte present", !!omp_target_is_present(big + far, omp_get_default_device()), 1);
    big[16] = 3;
    big[far] = 40;
#pragma omp target update to(big[16 : 1])
#pragma omp target update to(big[far : 1])
    big[16] = big[far] = 0;
#pragma omp target
    big[far + 1] = big[16] + big[far];
#pragma omp target update from(big[far + 1 : 1])
    want("sum of a near and a far byte", big[far + 1], 43);
  }
  free(big);
  return bad;
}
