/* A construct without nowait still waits for its dependences. Data outlives a soft pause and not a
   hard one, after which the device works again. */
#include <omp.h>

#include "check.h"

int main(void) {
  const int device = omp_get_default_device();
  int cell = 0;
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : cell) shared(cell)
    cell = 5;
#pragma omp target enter data map(to : cell) depend(in : cell)
  }
  CHECK(omp_pause_resource(omp_pause_soft, device) == 0);
  cell = -1;
#pragma omp target update from(cell)
  want("value after a soft pause", cell, 5);

  CHECK(omp_pause_resource(omp_pause_hard, device) == 0);
  want("present after a hard pause", omp_target_is_present(&cell, device), 0);
#pragma omp target map(cell)
  cell += 1;
  want("value from the restarted device", cell, 6);
  return bad;
}
