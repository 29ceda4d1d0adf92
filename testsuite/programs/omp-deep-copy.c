/* Deep copy of an array of N structs with a pointer member, one directive per struct.
   The host pointers must come back intact.  Usage: [N = 100000]. */
#include <omp.h>

#include "stress.h"

struct row {
  int len;
  long* v;
  long sum;
};
static int present(void* p) { return omp_target_is_present(p, omp_get_default_device()); }

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 100000;
  require_separate_memory();
  struct row* rows = malloc(n * sizeof *rows);
  long* pool = malloc(n * 8L * sizeof *pool);
  CHECK(rows && pool);
  for (int i = 0; i < n; i++) {
    rows[i] = (struct row){1 + i % 4, pool + 8L * i, 0};
    for (int j = 0; j < rows[i].len; j++) rows[i].v[j] = i + j;
  }
  double t0 = now();
#pragma omp target enter data map(to : rows[0 : n])
  for (int i = 0; i < n; i++) {
    struct row* r = rows + i;
    int len = r->len;
#pragma omp target enter data map(to : r->v[0 : len])
  }
  double t1 = now();
#pragma omp target teams distribute parallel for map(alloc : rows[0 : n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < rows[i].len; j++) {
      rows[i].sum += rows[i].v[j];
      rows[i].v[j] *= 2;
    }
  for (int i = 0; i < n; i++) {
    struct row* r = rows + i;
    int len = r->len;
    CHECK(r->v[0] == i);
#pragma omp target exit data map(from : r->v[0 : len])
  }
#pragma omp target exit data map(from : rows[0 : n])
  double t2 = now();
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
  printf("ok %d structs: in %.2f s, kernel and out %.2f s\n", n, t1 - t0, t2 - t1);
  return 0;
}
