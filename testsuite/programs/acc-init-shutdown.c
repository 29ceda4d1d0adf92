/* N cycles of acc_init, a synchronous and an async kernel, and acc_shutdown; RSS may grow by at
   most 4 KiB a cycle.  Stops early after 8 s, since a GPU context is slow to make.  Usage: [N =
   1000]. */
#include <openacc.h>

#include "stress.h"

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000, done = 0, x[1];
  long warm = 0;
  require_separate_memory();
  acc_device_t type = acc_get_device_type();
  acc_shutdown(type);
  double start = now();
  for (; done < n && (done < 4 || now() - start < 8); done++) {
    if (done == 2) warm = memory_bytes(RESIDENT);
    acc_init(type);
    CHECK(acc_get_device_type() == type && !acc_is_present(x, sizeof x));
    x[0] = done;
    acc_copyin(x, sizeof x);
#pragma acc serial present(x)
    x[0] += 1;
#pragma acc serial present(x) async(done % 7)
    x[0] += 2;
    acc_wait_all();
    CHECK(x[0] == done);
    acc_copyout(x, sizeof x);
    CHECK(x[0] == done + 3);
    acc_shutdown(type);
  }
  CHECK(done > 2);
  long grown = (memory_bytes(RESIDENT) - warm) >> 10;
  int ok = grown < 1024 + 4L * done;
  printf("%s %d of %d cycles, %.3f ms each, RSS %+ld KiB\n", ok ? "ok" : "FAIL", done, n,
         (now() - start) * 1e3 / done, grown);
  return !ok;
}
