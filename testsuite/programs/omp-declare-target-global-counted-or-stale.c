/* OpenMP 5.2, declare target: a plain global is always present, so only always or update moves
   it and delete cannot remove it; a link global is present only while it is mapped. */

#include "check.h"

int fixed[2] = {1, 1}, linked[2] = {100, 100};
#pragma omp declare target(fixed)
#pragma omp declare target link(linked)
#pragma omp declare target
int both(void) { return fixed[1] + linked[1]; }
#pragma omp end declare target
static int ask(void) {
  int seen = 0;
#pragma omp target map(to : linked) map(from : seen)
  seen = both();
  return seen;
}
int main(void) {
  fixed[1] = 2;
#pragma omp target enter data map(to : fixed)
  want("after a plain map", ask(), 101);
#pragma omp target update to(fixed)
  linked[1] = 200;
  want("after an update and a fresh link mapping", ask(), 202);
  fixed[1] = 3;
#pragma omp target exit data map(delete : fixed)
#pragma omp target enter data map(to : linked)
  linked[1] = 300;
  want("after delete, with the link global held", ask(), 202);
#pragma omp target exit data map(release : linked)
#pragma omp target enter data map(always, to : fixed)
  want("after always, with the link global released", ask(), 303);
  return bad;
}
