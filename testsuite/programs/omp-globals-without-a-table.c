/* Regions and the functions that they call see the device's values of mapped globals, even if no
   table lists them as `declare target`. */
#include "check.h"

int linked[3] = {1, 2, 3}, factor = 2, plain[2] = {10, 20}, *pointer;
#pragma omp declare target link(linked)
#pragma omp declare target(factor, pointer)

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
  int values[4] = {0};
  pointer = values;
#pragma omp target enter data map(to : pointer[0 : 4])
#pragma omp target parallel for
  for (int i = 0; i < 4; i++) pointer[i] = i;
  want("host data behind a global pointer", values[3], 0);
#pragma omp target exit data map(from : pointer[0 : 4])
  want("device data behind it", values[3], 3);
  CHECK(pointer == values);
  return bad;
}
