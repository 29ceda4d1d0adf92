/* Clang's code in one image with Flang's, where it must keep libomp's teams, reductions and order.
 */
#include <omp.h>

void twice(int* values, int count);
#pragma omp declare target(twice)

/* 0 if all is right. */
int run_clangs_regions(void) {
  enum { N = 200 };
  int sum = 0, next = 0, order[N], values[N], highest_team = -1, teams = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) \
    reduction(max : highest_team, teams)
  for (int i = 0; i < N; i++) {
    sum += i;
    highest_team = omp_get_team_num();
    teams = omp_get_num_teams();
  }
  if (sum != N * (N - 1) / 2 || highest_team != teams - 1) return 1;

#pragma omp target parallel for ordered schedule(static, 1) num_threads(3) map(next, order, values)
  for (int i = 0; i < N; i++) {
#pragma omp ordered
    order[i] = next++;
    values[i] = i;
  }
#pragma omp target map(values)
  twice(values, N);
  for (int i = 0; i < N; i++) {
    if (order[i] != i || values[i] != 2 * i) return 2;
  }
  return 0;
}
