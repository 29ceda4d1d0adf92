/* One of each kind of construct and routine, for a plugin that fails. However it ends, each of its
   values must be one that a correct run has at some point. */
#include "../../benchmarks/directives.h"
#include "check.h"
#ifdef _OPENACC
#include <openacc.h>
#else
#include <omp.h>
#endif

enum { N = 20000 };
static struct Grid {
  int* cells;
}* grid;
static int* cells;

static void check_host_data(void) {
  int intact = grid->cells == cells;
  for (int i = 0; i < N; i++) intact &= cells[i] >= i && cells[i] <= i + 3;
  if (!intact) _exit(3);
}

/* Routines with a value for failure may return it. */
static void use_own_memory(void) {
  int sent = 5, back = 0;
#ifdef _OPENACC
  int *one = acc_malloc(N * sizeof(int)), *other = acc_malloc(100 * N * sizeof(int));
  if (!one || !other) return;
  acc_memcpy_to_device(one, &sent, sizeof sent);
  acc_memcpy_device(other, one, sizeof sent);
  acc_memcpy_from_device(&back, other, sizeof back);
  acc_free(one);
  acc_free(other);
#else
  const int host = omp_get_initial_device();
  int* one = omp_target_alloc(100 * N * sizeof(int), 0);
  if (!one || omp_target_memcpy(one, &sent, sizeof sent, 0, 0, 0, host) ||
      omp_target_memcpy(&back, one, sizeof back, 0, 0, host, 0))
    return;
  omp_target_free(one, 0);
#endif
  CHECK(back == sent);
}

int main(void) {
  struct Grid* own = grid = malloc(sizeof *grid);
  int* data = cells = own->cells = malloc(N * sizeof(int));
  for (int i = 0; i < N; i++) data[i] = i;
  atexit(check_host_data);

  LOOP(BOTH(data [0:N]))
  for (int i = 0; i < N; i++) data[i]++;
  ENTER(own [0:1])
  ENTER(own->cells [0:N])
  LOOP(PRESENT(own [0:1]) QUEUED(data[0]))
  for (int i = 0; i < N; i++) own->cells[i]++;
  WAIT
  PULL(data [0:N])
  PUSH(data [0:N])
  long sum = 0;
  LOOP(PRESENT(data [0:N]) reduction(+ : sum))
  for (int i = 0; i < N; i++) sum += ++data[i] - i;
  LEAVE(own->cells [0:N])
  LEAVE(own [0:1])
  CHECK(sum == 3 * N && data[N - 1] == N + 2);
  use_own_memory();
  return 0;
}
