/* A region runs on a new initial thread, in an implicit parallel region of its own (OpenMP 5.2
 * sections 1.3 and 13.8). Whoever starts it, it is thread 0 of 1 at level 0 in team 0 of 1, and an
 * orphaned loop in it does all iterations. */
#include <omp.h>

#include "check.h"

enum { N = 64 };

struct View {
  int row[N];
  int thread, threads, level, team, teams, is_final;
};

#pragma omp declare target
static void look(struct View* view) {
  view->thread = omp_get_thread_num();
  view->threads = omp_get_num_threads();
  view->level = omp_get_level();
  view->team = omp_get_team_num();
  view->teams = omp_get_num_teams();
  view->is_final = omp_in_final();
#pragma omp for
  for (int i = 0; i < N; ++i) view->row[i] = 1;
}
#pragma omp end declare target

static void check_view(const struct View* view) {
  for (int i = 0; i < N; ++i) CHECK(view->row[i] == 1);
  CHECK(view->thread == 0 && view->threads == 1 && view->level == 0);
  CHECK(view->team == 0 && view->teams == 1 && !view->is_final);
}

static void launch(void) {
  struct View view = {0};
#pragma omp target map(tofrom : view)
  look(&view);
  check_view(&view);
}

static void launch_deferred(void) {
  struct View view = {0};
#pragma omp target map(tofrom : view) nowait
  look(&view);
#pragma omp taskwait
  check_view(&view);
}

/* Each region has its own limit, also on a thread that has run one with a lower limit. */
static void check_limits(void) {
  for (int limit = 1; limit <= 3; limit++) {
    int threads = 0;
#pragma omp target map(from : threads) thread_limit(limit)
#pragma omp parallel num_threads(4)
#pragma omp single
    threads = omp_get_num_threads();
    want("threads under a limit", threads, limit);
  }
  int threads = 0;
#pragma omp target map(from : threads)
#pragma omp parallel num_threads(4)
#pragma omp single
  threads = omp_get_num_threads();
  want("threads without a limit", threads, 4);
}

int main(void) {
  alarm(120);
#pragma omp parallel num_threads(2)
  launch();
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    launch();
    check_limits();
  }
#pragma omp task final(1)
  launch();
#pragma omp taskwait
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(1)
  launch();
  launch_deferred();
  return bad;
}
