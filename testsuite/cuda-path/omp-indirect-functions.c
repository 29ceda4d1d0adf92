/* A region calls `indirect` functions through their host addresses. GCC 14 is the first to have
 * them. */
#include "check.h"

int twice(int value) { return 2 * value; }
int negated(int value) { return -value; }
#pragma omp declare target to(twice, negated) indirect

int main(void) {
  int (*volatile functions[2])(int) = {negated, twice};
  int results[2];
#pragma omp target map(to : functions) map(from : results)
  for (int i = 0; i < 2; i++) results[i] = functions[i](21);
  want("negated", results[0], -21);
  want("twice", results[1], 42);
  return bad;
}
