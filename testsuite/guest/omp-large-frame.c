/* Usage: PROGRAM caller|teams|worker MEBIBYTES. That thread of a region takes that much stack. */
#include <omp.h>
#include <string.h>

#include "check.h"

#pragma omp declare target
#include "deep-stack.h"
#pragma omp end declare target

static int in_teams(int mebibytes) {
  int arrived = 0, results[2] = {0, 0};
#pragma omp target teams num_teams(2) map(tofrom : arrived, results)
  {
    /* The gate makes sure that a second thread takes a team. */
    __atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < omp_get_num_teams()) usleep(100);
    results[omp_get_team_num()] = take_stack(mebibytes);
  }
  return results[0] && results[1];
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const int mebibytes = atoi(argv[2]);
  int result = 0;
  alarm(120);
  if (strcmp(argv[1], "teams") == 0) {
    result = in_teams(mebibytes);
  } else if (strcmp(argv[1], "worker") == 0) {
#pragma omp target parallel num_threads(2) map(from : result)
    if (omp_get_thread_num() == 1) result = take_stack(mebibytes);
  } else {
#pragma omp target map(from : result)
    result = take_stack(mebibytes);
  }
  CHECK(result == 1);
}
