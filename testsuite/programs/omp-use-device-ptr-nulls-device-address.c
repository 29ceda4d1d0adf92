/* OpenMP 5.2, use_device_ptr: a pointer that points to no mapped object but already holds a
   device address keeps that value inside the region. */
#include <omp.h>
#include <stdio.h>
int main(void) {
  int dev = omp_get_default_device();
  int *raw = omp_target_alloc(8 * sizeof *raw, dev), *inside = NULL;
  if (!raw) {
    puts("omp_target_alloc: got null, wanted memory");
    return 1;
  }
#pragma omp target data use_device_ptr(raw)
  inside = raw;
  int bad = inside != raw;
  if (bad) printf("pointer in the region: got %p, wanted %p\n", (void*)inside, (void*)raw);
  omp_target_free(raw, dev);
  return bad;
}
