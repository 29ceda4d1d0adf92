/* OpenMP directives for GCC and for Clang. No region's body ever runs. */
#include "variables.h"

#ifdef __clang__
#define FUNCTION(name) clang_##name
#else
#define FUNCTION(name) gcc_##name
#endif

void FUNCTION(clauses)(void) {
  int in[4], out[4], both[4], made[4], fresh[4], unnamed[4];
  NAME(in), NAME(out), NAME(both), NAME(made), NAME(fresh), NAME(unnamed);
#pragma omp target map(to : in) map(from : out) map(both) map(alloc : made) map(always, to : fresh)
  out[0] = in[0] + both[0] + made[0] + fresh[0] + unnamed[0];
}

void FUNCTION(unstructured)(void) {
  int a[4], b[4], c[4];
  NAME(a), NAME(b), NAME(c);
#pragma omp target enter data map(to : a) map(alloc : b)
#pragma omp target exit data map(from : a) map(release : b) map(delete : c)
}

void FUNCTION(updates)(void) {
  int a[4], b[4];
  NAME(a), NAME(b);
#pragma omp target update to(a[1 : 2]) from(b)
}

void FUNCTION(scalars)(void) {
  long count = 7;
  int table[4] = {0};
  NAME(table);
#pragma omp target firstprivate(table)
  table[0] = (int)count;
}

void FUNCTION(section)(void) {
  int a[8], *p = a;
  NAME(a), NAME(p);
#pragma omp target map(p[2 : 3])
  p[2] = 1;
#pragma omp target
  p[2] = 1;
}

void FUNCTION(members)(void) {
  struct Record s;
  NAME(s);
#pragma omp target map(to : s.first) map(from : s.last)
  s.last[0] = s.first[0];
}

void FUNCTION(attachments)(void) {
  int a[8];
  struct Record s = {.data = a};
  NAME(a), NAME(s);
#pragma omp target enter data map(to : s.data[2 : 3])
}

void FUNCTION(device_addresses)(void) {
  int a[8], *p = a;
  NAME(a), NAME(p);
#pragma omp target data use_device_ptr(p)
  p[0] = 1;
#pragma omp target is_device_ptr(p)
  p[0] = 1;
}

/* GCC 12 has none of these. */
#ifdef __clang__
void clang_modifiers(void) {
  int there[4], held[4], near[4];
  NAME(there), NAME(held), NAME(near);
#pragma omp target map(present, to : there) map(ompx_hold, to : held) map(close, to : near)
  there[0] = held[0] + near[0];
}

void clang_strided_update(void) {
  int grid[4][4];
  NAME(grid);
#pragma omp target update to(grid[0 : 2 : 2][1 : 2])
}

struct span {
  long count;
  int* data;
};
#pragma omp declare mapper(struct span one) map(one, one.data[0 : one.count])

void clang_mapper(void) {
  int a[8];
  struct span v = {3, a};
  NAME(a), NAME(v);
#pragma omp target enter data map(to : v)
}
#endif
