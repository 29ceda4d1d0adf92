/* The first argument is the size in the clause, and the second how many bytes the region uses. */
#include <omp.h>

#include "check.h"

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const int asked = atoi(argv[1]), count = atoi(argv[2]) / sizeof(int);
  long sum = 0;
#pragma omp target ompx_dyn_cgroup_mem(asked) map(tofrom : sum)
  {
    volatile int* cells = llvm_omp_target_dynamic_shared_alloc();
    for (int i = 0; i < count; i++) cells[i] = i;
    for (int i = 0; i < count; i++) sum += cells[i];
  }
  want("sum", sum, (long)count * (count - 1) / 2);
  return bad;
}
