/* OpenMP 5.2, 5.8.6: a pointer matches a mapped section through its extended address range, which
   begins at the section's base. So after mapping field[2:4], plain `field` is a device pointer. */
#include "check.h"

int main(void) {
  int *field = calloc(8, sizeof *field), *between = field + 1, *on_device = NULL;
#pragma omp target enter data map(to : field[2 : 4])
#pragma omp target
  {
    for (int i = 2; i < 6; i++) field[i] = i;
    between[1] += 10;
  }
#pragma omp target data use_device_ptr(field)
  on_device = field;
  want("the host's copy before the exit", field[5] + field[2], 0);
#pragma omp target exit data map(from : field[2 : 4])
  want("the region's result", field[5], 5);
  want("result through a pointer between base and section", field[2], 12);
  want("use_device_ptr gave the host's address", on_device == field, 0);

  int* end = field + 7;
#pragma omp target data map(tofrom : end[-6 : 2])
  {
#pragma omp target
    end[-6] = 9;
  }
  want("result through a pointer above its section", field[1], 9);
  free(field);
  return bad;
}
