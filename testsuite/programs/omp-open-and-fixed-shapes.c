/* Kernels whose launches the command tests look at: one with its teams left open, one with a
   clause, and two independent `nowait` ones. */
#include "check.h"

/* Clang's trip count bounds its teams. */
#ifdef __clang__
enum { N = 1 << 20, ROUNDS = 40 };
#else
enum { N = 1 << 12, ROUNDS = 40 };
#endif
static char a[N], b[1];

static void open_teams(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) a[i]++;
}

static void fixed_teams(void) {
#pragma omp target teams distribute parallel for num_teams(5)
  for (int i = 0; i < N; i++) a[i]++;
}

static void queued(char* counter) {
#pragma omp target teams distribute parallel for map(counter[0 : 1]) nowait
  for (int i = 0; i < 1; i++) counter[i]++;
}

int main(void) {
#pragma omp target data map(a, b)
  {
    for (int round = 0; round < ROUNDS; round++) {
      open_teams();
      fixed_teams();
    }
    queued(a);
    queued(b);
#pragma omp taskwait
  }
  CHECK(a[0] == 2 * ROUNDS + 1 && a[N - 1] == 2 * ROUNDS && b[0] == 1);
  return 0;
}
