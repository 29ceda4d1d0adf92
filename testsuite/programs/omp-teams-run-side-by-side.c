/* On the host device, teams that start no threads get a core each, and every team runs once. */
#include <omp.h>

#include "check.h"

int main(void) {
  require_separate_memory();
  int arrived = 0, met = 0;
  /* Clang's runtime makes no more teams than there are cores. */
  const int wanted = omp_get_num_procs() > 1 ? 2 : 1;
#pragma omp target teams distribute map(arrived, met)
  for (int i = 0; i < wanted; i++) {
    __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
    const double deadline = omp_get_wtime() + 20;
    while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < wanted && omp_get_wtime() < deadline) {
    }
    if (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) == wanted)
      __atomic_add_fetch(&met, 1, __ATOMIC_SEQ_CST);
  }
  CHECK(met == wanted);

  for (int round = 0; round < 200; round++) {
    int visits[1000] = {0}, last = -1, elsewhere = 0;
    long sum = 0;
#pragma omp target teams distribute map(visits) reduction(+ : sum, elsewhere) lastprivate(last) \
    map(last)
    for (int i = 0; i < 1000; i++) {
      visits[i]++;
      sum += i;
      last = i;
      elsewhere += omp_is_initial_device();
    }
    CHECK(sum == 499500 && last == 999 && elsewhere == 0);

    int teams = 0;
#pragma omp target teams num_teams(7) thread_limit(1) map(visits, teams)
    {
      visits[omp_get_team_num()]++;
      if (omp_get_team_num() == 0) teams = omp_get_num_teams();
    }
    CHECK(teams >= 1 && teams <= 7 && omp_get_num_teams() == 1 && omp_get_team_num() == 0);
    for (int i = 0; i < 1000; i++) CHECK(visits[i] == 1 + (i < teams));
  }
  return 0;
}
