/* OpenMP 5.2, 5.8.3: map(p, p[0:n]) maps both list items and attaches the pointer. Clang 19 sends
   one entry for the two, and leaves it to the runtime to make room for the pointer. */
#include <omp.h>

#include "check.h"

static int is_present(int** address) {
  return omp_target_is_present((void*)address, omp_get_default_device());
}

int main(void) {
  int cells[4] = {0}, *p = cells, **address = &p;
#pragma omp target data map(to : p, p[0 : 4])
  {
    want("pointer present in a data region", is_present(address), 1);
#pragma omp target
    (*address)[1] = 9;
  }
  want("the host's cell", cells[1], 0);
  want("pointer present after it", is_present(address), 0);

#pragma omp target map(to : p, p[0 : 4])
  (*address)[2] = p[2] + 9;
  want("the host's cell, after a region", cells[2], 0);

#pragma omp target enter data map(to : p, p[0 : 4])
#pragma omp target
  (*address)[3] = 9;
#pragma omp target exit data map(from : p, p[0 : 4])
  want("cell that came back", cells[3], 9);
  want("host's pointer intact and absent", p == cells && !is_present(address), 1);
  return bad;
}
