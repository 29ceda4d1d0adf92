/* A deep copy of N structs by one map clause and a user-defined mapper, with more components than
   Clang's 16-bit parent index counts. It checks its result, and prints the seconds that it took.

   usage: deep-copy-mapper [N = 100000] */
#include <omp.h>

#include "../testsuite/programs/check.h"

struct row {
  int len;
  long* v;
  long sum;
};
#pragma omp declare mapper(struct row r) map(r, r.v[0 : r.len])

static int present(void* data) { return omp_target_is_present(data, omp_get_default_device()); }

int main(int argc, char** argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 100000;
  require_separate_memory();
  struct row* rows = malloc(n * sizeof *rows);
  long* pool = malloc(n * 8L * sizeof *pool);
  CHECK(rows && pool);
  for (int i = 0; i < n; i++) {
    rows[i] = (struct row){1 + i % 4, pool + 8L * i, 0};
    for (int j = 0; j < rows[i].len; j++) rows[i].v[j] = i + j;
  }

  double start = omp_get_wtime();
#pragma omp target enter data map(to : rows[0 : n])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < rows[i].len; j++) {
      rows[i].sum += rows[i].v[j];
      rows[i].v[j] *= 2;
    }
  }
  for (int i = 0; i < n; i++) CHECK(rows[i].v[0] == i);
#pragma omp target exit data map(from : rows[0 : n])
  double seconds = omp_get_wtime() - start;

  for (int i = 0; i < n; i++) {
    long sum = 0;
    CHECK(rows[i].v == pool + 8L * i && !present(rows[i].v));
    for (int j = 0; j < rows[i].len; j++) {
      CHECK(rows[i].v[j] == 2L * (i + j));
      sum += i + j;
    }
    CHECK(rows[i].sum == sum);
  }
  CHECK(!present(rows));
  printf("%.4f\n", seconds);
  free(rows);
  free(pool);
  return 0;
}
