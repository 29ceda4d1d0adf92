/* OpenMP 5.2, map clause: an item named in two clauses of one construct is counted once, so a
   to clause copies it in and a from clause copies it out, in whichever order they stand. */

#include "check.h"

int main(void) {
  int first[2] = {1, 2}, second[2] = {3, 4}, third[2] = {5, 6};
#pragma omp target map(to : first) map(tofrom : first)
  first[1] += 10;
  want("to, then tofrom", first[1], 12);
#pragma omp target map(to : second) map(from : second)
  second[1] += 10;
  want("to, then from", second[1], 14);
#pragma omp target map(from : third) map(to : third)
  third[1] += 10;
  want("from, then to", third[1], 16);
  return bad;
}
