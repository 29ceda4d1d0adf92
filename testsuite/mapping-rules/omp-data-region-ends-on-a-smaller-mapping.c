/* OpenMP 5.2, 5.8.3: the ban on partly present data holds when a construct is encountered. What is
   not present when a data region ends is skipped. */
#include <omp.h>

#include "check.h"

int main(void) {
  int cells[16] = {0};
#pragma omp target data map(tofrom : cells[0 : 16])
  {
#pragma omp target exit data map(delete : cells[0 : 16])
#pragma omp target enter data map(to : cells[0 : 4])
    cells[0] = 1;
  }
  want("the host's cell", cells[0], 1);
  want("smaller mapping present", omp_target_is_present(cells, omp_get_default_device()), 1);
#pragma omp target exit data map(from : cells[0 : 4])
  want("the device's cell", cells[0], 0);
  return bad;
}
