/* OpenMP 5.2, pointer initialization: a pointer used in a target region is translated if it
   points into an item that this same construct maps. */

#include "check.h"

int main(void) {
  int early[8] = {0}, late[8] = {0}, seen = 0;
  int *p = early + 5, *q = late + 1;
#pragma omp target map(to : early, late) map(from : seen)
  {
    *p = 3;
    *q = 40;
    seen = ((volatile int*)early)[5] + ((volatile int*)late)[1];
  }
  want("writes seen through the arrays", seen, 43);
  want("writes that reached the host", early[5] + late[1], 0);
  return bad;
}
