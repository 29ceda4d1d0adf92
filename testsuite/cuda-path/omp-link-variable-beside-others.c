/* Each declared variable is paired with its own device copy. With `link` variables among them, GCC
   12's image lists their names in another order than the host's table. */
#include "check.h"

long linked = 1, a, b, also_linked = 4, and_another = 5, c;
#pragma omp declare target link(linked)
#pragma omp declare target(a, b)
#pragma omp declare target link(also_linked, and_another)
#pragma omp declare target(c)

int main(void) {
  long seen[6];
  a = 2, b = 3, c = 6;
#pragma omp target update to(a, b, c)
#pragma omp target map(from : seen) map(to : linked, also_linked, and_another)
  {
    seen[0] = linked, seen[1] = a, seen[2] = b;
    seen[3] = also_linked, seen[4] = and_another, seen[5] = c;
  }
  for (int i = 0; i < 6; i++) want("a variable on the device", seen[i], i + 1);
  want("linked, on the host", linked, 1);
  return bad;
}
