/* Host `parallel` regions keep working after `nowait` data directives outside any of them. libgomp
 * frees each team too early once its thread has a team for deferred tasks. */
#include <omp.h>

#include "check.h"

enum { STEPS = 2000 };

int main(void) {
  static int data[100];
  int regions = 0, seen = 0;
  alarm(120);
#pragma omp target enter data map(to : data) nowait depend(out : data)
#pragma omp taskwait
  data[7] = 7;
#pragma omp target update to(data) nowait
#pragma omp taskwait
#pragma omp target map(from : seen)
  seen = data[7];
#pragma omp target exit data map(delete : data) nowait
#pragma omp taskwait
  CHECK(seen == 7 && !omp_target_is_present(data, omp_get_default_device()));

#ifndef __clang__
  /* The hang is a race, but that team shows at once: without it a task runs as it is made. */
  static volatile int has_run;
#pragma omp task
  has_run = 1;
  CHECK(has_run);
#endif

  for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2)
#pragma omp single
    regions++;
  }
  CHECK(regions == STEPS);
}
