/* The time from a process's start to its end, if all that it does is one small region. It starts
   its own arguments, which name it again, so that a launcher such as `ferry run` is part of the
   time. usage: start-up [COMMAND...]     with no command, it is the process that is timed */
#include <spawn.h>
#include <sys/wait.h>

#include "clock.h"

extern char** environ;

static int one_region(void) {
  int value[1] = {1};
#ifdef _OPENACC
#pragma acc serial copy(value)
#else
#pragma omp target map(value)
#endif
  value[0] *= 2;
  return value[0] != 2;
}

int main(int argc, char** argv) {
  if (argc == 1) return one_region();
  enum { RUNS = 5 };
  double start = 0;
  int ok = 1;
  for (int run = 0; run <= RUNS; run++) {
    if (run == 1) start = now(); /* The first fills the caches. */
    pid_t child = 0;
    int status = 1;
    ok &= posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) == 0 &&
          waitpid(child, &status, 0) == child && status == 0;
  }
  printf("%-14s %12.2f %s\n", "start_up", 1e6 * (now() - start) / RUNS, ok ? "ok" : "WRONG");
  return !ok;
}
