/* Needs two devices. Every thread of a region knows where it runs, and nothing of a region stays
   behind in the host's threads. */
#include <omp.h>

#include "check.h"

int main(void) {
  const int host = omp_get_initial_device(), limit = omp_get_thread_limit();
  CHECK(omp_get_num_devices() == 2 && host == 2);
  for (int device = 0; device <= host; device++) {
    int wrong = 0;
#pragma omp target teams num_teams(2) thread_limit(3) device(device) reduction(+ : wrong)
#pragma omp parallel num_threads(2) reduction(+ : wrong)
    wrong += omp_get_device_num() != device || omp_is_initial_device() != (device == host);
    want("threads that are wrong about their device", wrong, 0);
    want("teams afterwards", omp_get_num_teams(), 1);
    want("thread limit afterwards", omp_get_thread_limit(), limit);
    want("default device afterwards", omp_get_default_device(), 0);
    want("device number afterwards", omp_get_device_num(), host);
  }

  int value = 42, back = 0;
  int *first = omp_target_alloc(sizeof value, 0), *second = omp_target_alloc(sizeof value, 1);
  CHECK(!omp_target_memcpy(first, &value, sizeof value, 0, 0, 0, host));
  CHECK(!omp_target_memcpy(second, first, sizeof value, 0, 0, 1, 0));
  omp_set_default_device(1);
#pragma omp target is_device_ptr(second) map(from : back)
  back = *second + omp_get_device_num();
  want("copied between the devices", back, 43);
  return bad;
}
