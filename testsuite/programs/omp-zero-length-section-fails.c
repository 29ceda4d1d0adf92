/* OpenMP 5.2, array sections: a section whose length is zero at run time moves no data and
   creates no storage, and its base pointer still finds the storage already mapped. */
#include <omp.h>

#include "check.h"

int main(void) {
  int mapped[4] = {1, 2, 3, 4}, loose[4] = {0}, seen = 0;
  int *p = mapped, *q = loose;
  volatile int none = 0;
  int n = none, dev = omp_get_default_device();
#pragma omp target enter data map(to : p[0 : 4])
  mapped[0] = -1;
#pragma omp target update to(p[0 : n])
#pragma omp target map(always, tofrom : p[0 : n], q[0 : n]) map(from : seen)
  {
    seen = p[0];
    for (int i = 0; i < n; i++) q[i] = p[i];
  }
#pragma omp target update from(p[0 : n])
  want("device value", seen, 1);
  want("host value", mapped[0], -1);
  want("mapped data present", !!omp_target_is_present(mapped, dev), 1);
  want("unmapped data present", !!omp_target_is_present(loose, dev), 0);
#pragma omp target exit data map(release : p[0 : 4])
  want("present after the release", !!omp_target_is_present(mapped, dev), 0);
  return bad;
}
