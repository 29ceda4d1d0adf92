/* Under shared memory, data that is not mapped is used in place, whatever is mapped just before it.
   OpenMP 5.2, 5.8.4: that goes for link variables too. */
#pragma omp requires unified_shared_memory

#include "check.h"

long first = 1;
#pragma omp declare target link(first)
long second = 2;
#pragma omp declare target link(second)
long third = 3;
#pragma omp declare target link(third)

static void add_ten_to_link_variables(void) {
#pragma omp target map(tofrom : first, second, third)
  {
    first += 10;
    second += 10;
    third += 10;
  }
}

int main(void) {
  add_ten_to_link_variables();
  want("link variables", 10000 * first + 100 * second + third, 111213);

#pragma omp target map(close, tofrom : first)
  first += 10;
  add_ten_to_link_variables();
  want("link variable after a copy of it has ended", first, 31);

  int cells[8] = {0}, *upper = cells + 4;
#pragma omp target data map(close, tofrom : cells[0 : 4])
#pragma omp target
  upper[0] = 5;
  want("cell just past a copy", cells[4], 5);
  return bad;
}
