/* An interop object follows its dependences and knows its device, and the host and shared
   allocators give memory that both sides can use. */
#include <omp.h>

#include "check.h"

int main(void) {
  int value[1] = {0}, result = 0;
  omp_interop_t object = omp_interop_none;
#pragma omp target nowait map(from : value) depend(out : value)
  value[0] = 4;
#pragma omp interop init(targetsync : object) depend(in : value)
  want("value after the dependence", value[0], 4);
  want("device of the object", omp_get_interop_int(object, omp_ipr_device_num, &result),
       omp_get_default_device());
  want("result", result, omp_irc_success);
  if (omp_get_interop_int(object, omp_ipr_fr_id, &result) == omp_ifr_cuda) {
    CHECK(omp_get_interop_ptr(object, omp_ipr_targetsync, &result));
  }
#pragma omp interop use(object)
#pragma omp interop destroy(object)
  CHECK(object == omp_interop_none);

  int* pinned = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc);
  int* shared = omp_alloc(sizeof(int), llvm_omp_target_shared_mem_alloc);
  *pinned = 6;
#pragma omp target is_device_ptr(pinned, shared)
  *shared = *pinned + 1;
  want("value in shared memory", *shared, 7);
  omp_free(pinned, llvm_omp_target_host_mem_alloc);
  omp_free(shared, llvm_omp_target_shared_mem_alloc);
  return bad;
}
