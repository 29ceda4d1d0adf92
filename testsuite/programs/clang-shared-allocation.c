/* Under unified shared memory the host may use what omp_target_alloc gives. With one argument,
   it reads an element that nothing has written. With two, its region runs on the host. */
#include <omp.h>

#pragma omp requires unified_shared_memory

int main(int argc, char** argv __attribute__((unused))) {
  int* values = omp_target_alloc(4 * sizeof *values, 0);
  const int two = 2;
  int copy = 0;
  values[0] = 1;
  omp_target_memcpy(values, &two, sizeof two, sizeof two, 0, 0, omp_get_initial_device());
  omp_target_memcpy(&copy, values, sizeof copy, 0, 0, omp_get_initial_device(), 0);
#pragma omp target is_device_ptr(values) if (argc < 3)
  values[2] = values[0] + values[1];
  const int total = copy + values[argc == 2 ? 3 : 2];
  omp_target_free(values, 0);
  return total != 4;
}
