/* The same region on the same data gets the same number of gangs each time, as on libgomp. */
#include "check.h"

static float cells[64];

static int count_gangs(void) {
  int gangs = 0;
#pragma acc parallel copy(gangs, cells)
  {
#pragma acc atomic update
    gangs++;
#pragma acc loop gang
    for (int i = 0; i < 64; i++) cells[i] += 1;
  }
  return gangs;
}

int main(void) {
  const int first = count_gangs();
  CHECK(first >= 2);
  for (int launch = 1; launch < 100 && !bad; launch++) want("gangs", count_gangs(), first);
  return bad;
}
