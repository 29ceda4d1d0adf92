/* From GCC 14 each team has a heap in dynamic shared memory. The argument is how many bytes must
   fit there. */
#include <omp.h>

#include "check.h"

static int can_allocate(int bytes) {
  omp_alloctrait_t traits[] = {{omp_atk_fallback, omp_atv_null_fb},
                               {omp_atk_access, omp_atv_cgroup}};
  omp_allocator_handle_t allocator = omp_init_allocator(omp_low_lat_mem_space, 2, traits);
  volatile char* memory = omp_alloc(bytes, allocator);
  if (memory != NULL) memory[0] = memory[bytes - 1] = 1;
  omp_free((void*)memory, allocator);
  omp_destroy_allocator(allocator);
  return memory != NULL;
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const int bytes = atoi(argv[1]);
  int served = 0;
#pragma omp target teams num_teams(3) reduction(+ : served)
  served += can_allocate(bytes);
  want("teams that got memory", served, 3);
  return bad;
}
