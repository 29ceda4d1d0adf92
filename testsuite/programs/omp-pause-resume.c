/* N cycles of a kernel and omp_pause_resource on the device, soft and hard in turn.  A pause may be
   declined; data must outlive a soft one.  Stops early after 8 s.  Usage: [N = 1000]. */
#include <omp.h>

#include "stress.h"

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000, done = 0, soft = 0, hard = 0, x[1];
  long warm = 0;
  require_separate_memory();
  double start = now();
  for (; done < n && (done < 4 || now() - start < 8); done++) {
    if (done == 2) warm = memory_bytes(RESIDENT);
    x[0] = done;
#pragma omp target enter data map(to : x)
#pragma omp target map(x)
    x[0] += 1;
    soft += !omp_pause_resource(omp_pause_soft, omp_get_default_device());
#pragma omp target map(x)
    x[0] += 2;
    CHECK(x[0] == done);
#pragma omp target exit data map(from : x)
    CHECK(x[0] == done + 3);
    hard += !omp_pause_resource(omp_pause_hard, omp_get_default_device());
  }
  CHECK(done > 2);
  long grown = (memory_bytes(RESIDENT) - warm) >> 10;
  int ok = grown < 1024 + 4L * done;
  printf("%s %d of %d cycles (%d soft and %d hard pauses granted), %.3f ms each, RSS %+ld KiB\n",
         ok ? "ok" : "FAIL", done, n, soft, hard, (now() - start) * 1e3 / done, grown);
  return !ok;
}
