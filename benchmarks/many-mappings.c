/* Enters, looks up and removes N live mappings, of which one in 1000 carries data. Prints a line
   for ascending and one for random order, with the processor's microseconds per mapping. usage:
   many-mappings [N = 200000] */
#include <omp.h>
#include <time.h>

#include "../testsuite/programs/check.h"

static double processor_seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return t.tv_sec + t.tv_nsec * 1e-9;
}

static void enter(long* p, int copy) {
  if (copy) {
#pragma omp target enter data map(to : p[0 : 2])
  } else {
#pragma omp target enter data map(alloc : p[0 : 2])
  }
}

static void leave(long* p, int copy) {
  if (copy) {
#pragma omp target exit data map(from : p[0 : 2])
  } else {
#pragma omp target exit data map(release : p[0 : 2])
  }
}

static double microseconds_each(long n, int shuffled) {
  const int device = omp_get_default_device();
  long* host = malloc(n * 4 * sizeof *host); /* 16 bytes mapped, 16 bytes of gap */
  int* order = malloc(n * sizeof *order);
  CHECK(host && order);
  for (long i = 0; i < n * 4; i++) host[i] = i;
  unsigned long long seed = 1;
  for (int i = 0; i < n; i++) {
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    const int other = shuffled ? (int)((seed >> 33) % (i + 1)) : i;
    order[i] = other == i ? i : order[other];
    order[other] = i;
  }

  const double start = processor_seconds();
  for (int i = 0; i < n; i++) enter(host + 4L * order[i], i % 1000 == 0);
  for (int i = 0; i < n; i++) CHECK(omp_target_is_present(host + 4L * order[i] + 1, device));
  for (int i = 0; i < n; i++) {
    long* p = host + 4L * order[i];
    const int copy = i % 1000 == 0;
    if (copy) p[1] = -1;
    leave(p, copy);
    CHECK(p[1] == p + 1 - host && !(copy && omp_target_is_present(p, device)));
  }
  const double each = (processor_seconds() - start) * 1e6 / n;
  free(order);
  free(host);
  return each;
}

int main(int argc, char** argv) {
  const long n = argc > 1 ? strtol(argv[1], NULL, 10) : 200000;
  CHECK(n >= 10 && n <= 100000000);
  require_separate_memory();
  microseconds_each(n / 10, 0);
  printf("many_ascending %12.2f ok\n", microseconds_each(n, 0));
  printf("many_random    %12.2f ok\n", microseconds_each(n, 1));
  return 0;
}
