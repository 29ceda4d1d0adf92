/* Regions and the functions that they call see the device's values of mapped globals, even if no
   table lists them as `declare target`. */
#include "check.h"

int linked[3] = {1, 2, 3}, factor = 2, plain[2] = {10, 20};
#pragma omp declare target link(linked)
#pragma omp declare target(factor)

#pragma omp declare target
__attribute__((noinline)) static void scale(int index) { linked[index] *= factor; }
#pragma omp end declare target

int main(void) {
#pragma omp target map(tofrom : linked, plain)
  {
    scale(0);
    plain[0] += linked[0];
  }
  want("write of a called function", linked[0], 2);
  want("write beside it", plain[0], 12);

#pragma omp target data map(to : linked)
  {
    linked[1] = -1;
    factor = 5;
#pragma omp target update to(factor)
#pragma omp target nowait
    scale(1);
#pragma omp taskwait
    want("host value while the global is mapped", linked[1], -1);
#pragma omp target update from(linked)
  }
  want("device value", linked[1], 10);
  return bad;
}
