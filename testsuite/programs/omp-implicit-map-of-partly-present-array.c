/* OpenMP 5.2, map clause: if one contiguous part of an implicitly mapped array is present,
   only that part is used; this is not an attempt to extend the mapping. */
#include <omp.h>

#include "check.h"

int main(void) {
  int frames[5][4], total = 0;
  for (int f = 0; f < 5; f++)
    for (int i = 0; i < 4; i++) frames[f][i] = 10 * f + i;
  for (int f = 0; f < 5; f++) {
#pragma omp target enter data map(to : frames[f : 1][0 : 4])
    frames[f][3] = -1;
#pragma omp target map(tofrom : total)
    total += frames[f][3];
#pragma omp target exit data map(release : frames[f : 1][0 : 4])
    want("frame present", !!omp_target_is_present(frames[f], omp_get_default_device()), 0);
    want("host element", frames[f][3], -1);
  }
  want("total", total, 115);
  return bad;
}
