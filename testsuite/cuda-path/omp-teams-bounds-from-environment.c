/* OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT, which the test sets to 2 and 4, bound a league that has
   no clauses, as on libomptarget. */
#include <omp.h>

#include "check.h"

int main(void) {
  int teams = 0, threads = 0;
#pragma omp target teams distribute parallel for map(tofrom : teams, threads)
  for (int i = 0; i < 100000; i++)
    if (i == 0) teams = omp_get_num_teams(), threads = omp_get_num_threads();
  printf("%d teams of %d threads\n", teams, threads);
  CHECK(teams >= 1 && teams <= 2 && threads >= 1 && threads <= 4);

#pragma omp target teams num_teams(3) map(tofrom : teams)
  if (omp_get_team_num() == 0) teams = omp_get_num_teams();
  want("teams with a clause", teams, 3);

#if __GNUC__ >= 13
#pragma omp target map(from : teams, threads)
  teams = omp_get_max_teams(), threads = omp_get_teams_thread_limit();
  CHECK(teams == 2 && threads == 4);
#endif
  return bad;
}
