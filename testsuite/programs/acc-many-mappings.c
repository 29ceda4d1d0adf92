/* Enters, looks up and removes N/10 and then N live mappings. One may cost 200 bytes. One in 1000
   carries data. Usage: [ascending|descending|random] [N = 1000000]. */
#include <openacc.h>
#include <string.h>

#include "stress.h"

static void enter(long* p, int copy) { CHECK(copy ? acc_copyin(p, 16) : acc_create(p, 16)); }
static int present(long* p) { return acc_is_present(p, sizeof *p); }
static void leave(long* p, int copy) {
  if (copy)
    acc_copyout(p, 16);
  else
    acc_delete(p, 16);
}

static void run(const char* order, int n, double* us, double* bytes) {
  long* host = malloc(n * 4L * sizeof *host); /* 16 bytes mapped, 16 bytes of gap */
  int* index = malloc(n * sizeof *index);
  CHECK(host && index);
  for (long i = 0; i < n * 4L; i++) host[i] = i;
  for (int i = 0; i < n; i++) index[i] = strcmp(order, "descending") ? i : n - 1 - i;
  if (!strcmp(order, "random"))
    for (int i = n - 1; i > 0; i--) {
      int j = below(i + 1), t = index[i];
      index[i] = index[j];
      index[j] = t;
    }
  long before = memory_bytes(RESIDENT);
  double start = cpu();
  for (int i = 0; i < n; i++) enter(host + 4L * index[i], i % 1000 == 0);
  *bytes = (double)(memory_bytes(RESIDENT) - before) / n;
  for (int i = 0; i < n; i++) CHECK(present(host + 4L * index[i] + 1));
  for (int i = 0; i < n; i++) {
    long* p = host + 4L * index[i];
    if (i % 1000 == 0) {
      CHECK(!present(p + 3));
      p[1] = -1;
    }
    leave(p, i % 1000 == 0);
    CHECK(p[1] == p + 1 - host);
    if (i % 1000 == 0) CHECK(!present(p));
  }
  *us = (cpu() - start) * 1e6 / n;
  free(index);
  free(host);
}

int main(int argc, char** argv) {
  const char* order = argc > 1 ? argv[1] : "ascending";
  int n = argc > 2 ? atoi(argv[2]) : 1000000;
  double us[2], bytes[2];
  CHECK(!strcmp(order, "ascending") || !strcmp(order, "descending") || !strcmp(order, "random"));
  CHECK(n >= 10000);
  require_separate_memory();
  run(order, n / 10, &us[0], &bytes[0]);
  run(order, n, &us[1], &bytes[1]);
  /* The second run reuses what the first has left. */
  const double each = bytes[1] + bytes[0] / 10;
  int ok = each <= 200;
  printf("%s %s: %.2f us/mapping at %d, %.2f at %d (x%.1f); %.0f bytes each\n", ok ? "ok" : "FAIL",
         order, us[0], n / 10, us[1], n, us[1] / us[0], each);
  return !ok;
}
