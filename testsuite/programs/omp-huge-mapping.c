/* One 5 GiB mapping, touched only around the 2 GiB and 4 GiB offsets and at both ends: catches
   sizes and offsets cut to 32 bits. */
#include <omp.h>
#include <string.h>
#include <sys/mman.h>

#include "stress.h"

int main(void) {
  const size_t G = (size_t)1 << 30, size = 5 * G,
               at[] = {0, 2 * G - 8, 4 * G - 8, 4 * G + 64, size - 16};
  require_separate_memory();
  char* p = mmap(NULL, size + 4096, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(p != MAP_FAILED);
  long before = memory_bytes(RESIDENT);
  double start = now();
#pragma omp target enter data map(alloc : p[0 : size])
  CHECK(omp_target_is_present(p + size - 1, omp_get_default_device()) &&
        !omp_target_is_present(p + size + 1, omp_get_default_device()));
  for (int k = 0; k < 5; k++) {
    size_t lo = at[k];
    memset(p + lo, k + 1, 16);
#pragma omp target update to(p[lo : 16])
  }
  for (int k = 0; k < 5; k++) {
    size_t lo = at[k];
#pragma omp target map(alloc : p[lo : 16])
    for (size_t i = lo; i < lo + 16; i++) p[i] += 10;
    CHECK(p[lo] == k + 1);
#pragma omp target update from(p[lo : 16])
    for (int i = 0; i < 16; i++) CHECK(p[lo + i] == k + 11);
  }
  long grown = (memory_bytes(RESIDENT) - before) >> 20;
#pragma omp target exit data map(release : p[0 : size])
  CHECK(!omp_target_is_present(p + size - 1, omp_get_default_device()));
  printf("ok 5 GiB mapping, %.3f s, RSS +%ld MiB\n", now() - start, grown);
  return 0;
}
