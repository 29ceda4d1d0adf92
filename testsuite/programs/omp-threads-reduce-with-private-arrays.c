/* Threads launch one kernel at once. Each launch has its own reduction and private arrays. */
#include <omp.h>

#include "check.h"

enum { THREADS = 4, ROUNDS = 50, SMALL = 3, LARGE = 5000 };

int main(void) {
  long wrong = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : wrong)
  for (int round = 0; round < THREADS * ROUNDS; round++) {
    int small[SMALL] = {round, 1, 2}, large[LARGE], scratch[SMALL];
    long sum = 0;
    for (int i = 0; i < LARGE; i++) large[i] = i + round;
#pragma omp target firstprivate(small, large) private(scratch) map(tofrom : sum)
#pragma omp teams distribute parallel for reduction(+ : sum) private(scratch) num_teams(4)
    for (int i = 0; i < LARGE; i++) {
      scratch[i % SMALL] = large[i] - small[0];
      sum += scratch[i % SMALL];
    }
    wrong += sum != (long)LARGE * (LARGE - 1) / 2;
  }
  want("wrong sums", wrong, 0);
  return bad;
}
