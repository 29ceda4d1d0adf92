/* OpenMP 5.2, omp_target_memcpy_async: the copy reads what the task that it depends on writes. */
#include <omp.h>

#include "check.h"

int main(void) {
  const int device = omp_get_default_device(), host = omp_get_initial_device();
  int source = 0, back[2] = {0, 0};
  int* memory = omp_target_alloc(sizeof back, device);
  omp_target_memset(memory, 0xff, sizeof back, device);
  omp_depend_t after_writer;
#pragma omp depobj(after_writer) depend(in : source)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : source) shared(source)
    source = 7;
    CHECK(!omp_target_memcpy_async(memory, &source, sizeof source, 0, 0, device, host, 1,
                                   &after_writer));
  }
  CHECK(!omp_target_memcpy(back, memory, sizeof back, 0, 0, host, device));
  want("copied value", back[0], 7);
  want("filled value", back[1], -1);
  return bad;
}
