/* OpenMP 5.2, map clause: a struct and a section of its pointer member may be named in either
   order; the member is attached, and copying the struct overwrites it on neither side. */

#include "check.h"

struct series {
  int* points;
  int count;
  long note[3];
};
int main(void) {
  int store[4] = {1, 2, 3, 4};
  struct series s = {store, 4, {5, 0, 0}};
#pragma omp target enter data map(to : s.points[0 : 4]) map(to : s)
  store[3] = -1;
#pragma omp target
  {
    s.note[2] = s.points[3] + s.note[0];
    s.points[0] = 70;
  }
  want("host element before the exit", store[0], 1);
#pragma omp target exit data map(from : s.points[0 : 4]) map(from : s)
  want("host pointer intact after the exit", s.points == store, 1);
  want("value read through the member", s.note[2], 9);
  want("host element after the exit", store[0], 70);
  return bad;
}
