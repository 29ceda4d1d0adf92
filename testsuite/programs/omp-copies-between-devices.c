/* Needs two devices. The source is new from a small upload and then from a kernel. */
#include <omp.h>

#include "check.h"

enum { N = 100 };

static long* on_device(long* data, int device) {
  long* address = NULL;
#pragma omp target data use_device_ptr(data) device(device)
  address = data;
  return address;
}

int main(void) {
  long source[N], copy[N] = {0}, *one = source, *other = copy;
  for (int i = 0; i < N; i++) source[i] = i;
#pragma omp target enter data map(to : one[0 : N]) device(0)
#pragma omp target enter data map(to : other[0 : N]) device(1)
  for (long round = 0; round < 3; round++) {
    CHECK(omp_target_memcpy(on_device(other, 1), on_device(one, 0), (N - 2) * sizeof(long),
                            sizeof(long), 2 * sizeof(long), 1, 0) == 0);
#pragma omp target update from(other[0 : N]) device(1)
    want("before the copy", copy[0], 0);
    want("its start", copy[1], 2 + round);
    want("its end", copy[N - 2], N - 1 + round);
    want("after it", copy[N - 1], 0);
#pragma omp target map(one[0 : N]) device(0)
    for (int i = 0; i < N; i++) one[i]++;
  }
#pragma omp target exit data map(delete : one[0 : N]) device(0)
#pragma omp target exit data map(delete : other[0 : N]) device(1)
  return bad;
}
