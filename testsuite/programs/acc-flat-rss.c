/* N iterations of data and compute constructs (one in ten launches a kernel); RSS may grow by less
   than 1 MiB after the first tenth.  Usage: [N = 1000000]. */
#include <openacc.h>

#include "stress.h"

static long launches[1], scratch[64];
static int present(void* p) { return acc_is_present(p, 1); }
static void hold(void) { acc_copyin(launches, sizeof launches); }
static void release(void) { acc_copyout(launches, sizeof launches); }

static void construct(int i) {
  if (i % 20 == 0) {
#pragma acc serial present(launches) copyin(scratch)
    launches[0] += 1 + scratch[0];
  } else if (i % 20 == 10) {
#pragma acc serial present(launches) async(1)
    launches[0]++;
#pragma acc wait(1)
  } else if (i % 20 == 1) {
#pragma acc enter data create(scratch)
#pragma acc exit data delete (scratch)
  } else if (i % 20 == 2) {
#pragma acc update self(scratch) if_present
  } else if (i % 2) {
#pragma acc data copy(launches)
    CHECK(present(launches));
  } else {
#pragma acc enter data copyin(launches)
#pragma acc exit data copyout(launches)
  }
}

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000000;
  long warm = 0;
  CHECK(n >= 1000 && n % 1000 == 0);
  require_separate_memory();
  hold();
  double start = now();
  for (int i = 0; i < n; i++) {
    if (i == n / 10) warm = memory_bytes(RESIDENT);
    construct(i);
  }
  long grown = (memory_bytes(RESIDENT) - warm) >> 10;
  CHECK(launches[0] == 0);
  release();
  CHECK(launches[0] == n / 10 && !present(scratch) && !present(launches));
  printf("%s %d iterations, %.2f us each, RSS %+ld KiB after the first tenth\n",
         grown < 1024 ? "ok" : "FAIL", n, (now() - start) * 1e6 / n, grown);
  return grown >= 1024;
}
