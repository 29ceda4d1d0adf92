/* An asynchronous copy returns while the task that it depends on is still running, and later tasks
   follow it. The first task ends only after the routines have returned. */
#include <omp.h>

#include "check.h"

int main(void) {
  static int source[2][3], result[2][3], released;
  int device = omp_get_default_device(), host = omp_get_initial_device(), seen = 0;
  int* memory = omp_target_alloc(sizeof source, device);
  omp_depend_t chain;
#pragma omp depobj(chain) depend(inout : source)
  alarm(60);

#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : source)
    {
      while (!__atomic_load_n(&released, __ATOMIC_ACQUIRE)) usleep(100);
      source[1][2] = 42;
    }
    size_t volume[2] = {1, 2}, from[2] = {1, 1}, to[2] = {0, 0}, extents[2] = {2, 3};
    CHECK(omp_target_memcpy_async(memory, source, sizeof source, 0, 0, device, host, 1, &chain) ==
          0);
    CHECK(omp_target_memcpy_rect_async(result, memory, sizeof(int), 2, volume, to, from, extents,
                                       extents, host, device, 1, &chain) == 0);
    from[0] = 0;
#pragma omp task depend(in : source) shared(seen)
    seen = result[0][1];
    __atomic_store_n(&released, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
  }
  want("value at the end of the chain", seen, 42);
  CHECK(omp_target_memcpy_async(memory, source, 4, 0, 0, 99, host, 0, NULL) != 0);
  omp_target_free(memory, device);
  return bad;
}
