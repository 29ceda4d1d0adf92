/* A seeded random sequence of data directives and nested data regions, on whole blocks and
   subranges, checked after each step against a model of the count.  A block is never released below
   the count that its open regions hold, where runtimes differ.  Usage: [seed]. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

static int present(void* p) { return omp_target_is_present(p, omp_get_default_device()); }

enum { BLOCKS = 24, LEN = 16, STEPS = 100000, MAX_DEPTH = 6 };
static int data[BLOCKS][LEN]; /* adjacent on purpose */
static struct model {
  int structured, dynamic, host[LEN], device[LEN];
} model[BLOCKS];
static long step, created;

static int mapped(const struct model* m) { return m->structured + m->dynamic > 0; }
static void copy(int* to, const int* from, int lo, int n) {
  memcpy(to + lo, from + lo, n * sizeof *to);
}
static void verify(int b) {
  if (!present(data[b]) == !mapped(&model[b]) && !memcmp(data[b], model[b].host, sizeof data[b]))
    return;
  printf("FAIL step %ld: block %d differs from the model (present %d, counts %d + %d)\n", step, b,
         present(data[b]), model[b].structured, model[b].dynamic);
  exit(1);
}

static void one_step(int depth) {
  int b = below(BLOCKS), *p = data[b], lo = 0, n = LEN, always = !below(4);
  struct model* m = &model[b];
  int was_mapped = mapped(m), may_release = m->dynamic || !m->structured;
  if (was_mapped && below(2)) {
    lo = below(LEN);
    n = 1 + below(LEN - lo);
  }
  step++;
  switch (below(10)) {
    case 0:
      if (always) {
#pragma omp target enter data map(always, to : p[lo : n])
      } else {
#pragma omp target enter data map(to : p[lo : n])
      }
      if (always || !was_mapped) copy(m->device, m->host, lo, n);
      created += !was_mapped;
      m->dynamic++;
      break;
    case 1: {
#pragma omp target enter data map(alloc : p[lo : n])
      m->dynamic++;
      if (was_mapped) break;
      created++;
    } /* fall through */
    case 2: {
#pragma omp target update to(p[lo : n])
      if (mapped(m)) copy(m->device, m->host, lo, n);
    } break;
    case 3: {
#pragma omp target update from(p[lo : n])
      if (was_mapped) copy(m->host, m->device, lo, n);
    } break;
    case 4:
      if (!may_release) break;
      if (always) {
#pragma omp target exit data map(always, from : p[lo : n])
      } else {
#pragma omp target exit data map(from : p[lo : n])
      }
      if (m->dynamic) m->dynamic--;
      if (was_mapped && (always || !mapped(m))) copy(m->host, m->device, lo, n);
      break;
    case 5:
      if (!may_release) break;
#pragma omp target exit data map(release : p[lo : n])
      if (m->dynamic) m->dynamic--;
      break;
    case 6:
      if (m->structured || below(2)) break;
#pragma omp target exit data map(delete : p[lo : n])
      m->dynamic = 0;
      break;
    case 7:
      for (int i = 0; i < LEN; i++) p[i] = m->host[i] = below(1000000);
      break;
    case 8:
#pragma omp target map(tofrom : p[lo : n])
      for (int i = lo; i < lo + n; i++) p[i]++;
      for (int i = lo; i < lo + n; i++) (was_mapped ? m->device : m->host)[i]++;
      break;
    default:
      if (depth == MAX_DEPTH) break;
#pragma omp target data map(tofrom : p[lo : n])
      {
        if (!was_mapped) copy(m->device, m->host, 0, LEN), created++;
        m->structured++;
        for (int i = below(16); i > 0; i--) one_step(depth + 1);
      }
      m->structured--;
      if (!mapped(m)) copy(m->host, m->device, lo, n);
      break;
  }
  verify(b);
  verify((b + 1) % BLOCKS);
}

int main(int argc, char** argv) {
  if (argc > 1) seed = strtoull(argv[1], NULL, 0);
  require_separate_memory();
  while (step < STEPS) one_step(0);
  for (int b = 0; b < BLOCKS; b++) {
    if (mapped(&model[b])) copy(model[b].host, model[b].device, 0, LEN);
    for (; model[b].dynamic; model[b].dynamic--) {
#pragma omp target exit data map(from : data[b][0 : LEN])
    }
    verify(b);
  }
  printf("ok %ld steps, %ld mappings created\n", step, created);
  return 0;
}
