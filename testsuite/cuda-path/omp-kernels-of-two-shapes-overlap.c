/* Two independent regions with different numbers of teams each do every iteration once, whether
   they come from `nowait` or from two threads. GCC's device library keeps the number of teams in
   one variable for the whole image. */
#include <pthread.h>

#include "check.h"

enum { N = 1 << 15, ROUNDS = 10 };
static int *a, *b;

static void with_nowait(void) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target teams distribute parallel for simd nowait num_teams(3) thread_limit(2)
    for (long i = 0; i < N; i++) a[i] += 1;
#pragma omp target teams distribute parallel for simd nowait num_teams(12) thread_limit(4)
    for (long i = 0; i < N; i++) b[i] += 2;
#pragma omp taskwait
  }
}

static void* add_rounds(void* cells) {
  int* own = cells;
  const int step = own == a ? 1 : 2, teams = own == a ? 3 : 12;
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target teams distribute parallel for simd num_teams(teams) thread_limit(2 * step)
    for (long i = 0; i < N; i++) own[i] += step;
  }
  return NULL;
}

static void with_threads(void) {
  pthread_t other;
  CHECK(pthread_create(&other, NULL, add_rounds, b) == 0);
  add_rounds(a);
  pthread_join(other, NULL);
}

static long count_wrong(void (*work)(void)) {
  a = calloc(N, sizeof *a), b = calloc(N, sizeof *b);
#pragma omp target data map(tofrom : a[0 : N], b[0 : N])
  work();
  long wrong = 0;
  for (long i = 0; i < N; i++) wrong += a[i] != ROUNDS || b[i] != 2 * ROUNDS;
  free(a), free(b);
  return wrong;
}

int main(void) {
  want("wrong elements with nowait", count_wrong(with_nowait), 0);
  want("wrong elements with two threads", count_wrong(with_threads), 0);
  return bad;
}
