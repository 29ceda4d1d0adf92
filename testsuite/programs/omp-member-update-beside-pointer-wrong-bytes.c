/* OpenMP 5.2, target update: naming one member moves that member and no other byte, also when
   the struct holds an attached pointer. */

#include "check.h"

struct tail_pointer {
  int a, b;
  int* p;
};
struct head_pointer {
  int* p;
  int a, b;
};
int main(void) {
  int one[1] = {0}, two[1] = {0};
  struct tail_pointer t = {1, 2, one};
  struct head_pointer h = {two, 3, 4};
#pragma omp target data map(to : t, t.p[0 : 1], h, h.p[0 : 1])
  {
#pragma omp target
    {
      t.a = 10;
      t.b = 20;
      h.a = 30;
      h.b = 40;
    }
#pragma omp target update from(t.a)
#pragma omp target update from(h.a)
    want("named member before the pointer", t.a, 10);
    want("its neighbour", t.b, 2);
    want("named member after the pointer", h.a, 30);
    want("its neighbour", h.b, 4);
  }
  return bad;
}
