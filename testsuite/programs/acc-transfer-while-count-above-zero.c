/* OpenACC 3.3, copyin and copyout: data that is already present is counted, not copied again;
   copyout moves data only when the count reaches zero, which finalize forces. */
#include <openacc.h>

#include "check.h"

int main(void) {
  long cell[2] = {5, 0};
  acc_copyin(cell, sizeof cell);
  cell[0] = 6;
#pragma acc enter data copyin(cell)
  acc_create(cell, sizeof cell);
  acc_copyin(cell, sizeof cell); /* count is now four */
#pragma acc serial present(cell)
  cell[1] = cell[0] * 100;
  acc_copyout(cell, sizeof cell);
  want("host value at count three", cell[1], 0);
#pragma acc exit data copyout(cell)
  want("host value at count two", cell[1], 0);
  acc_copyout_finalize(cell, sizeof cell);
  want("result made from the first copyin", cell[1], 500);
  want("present after finalize", !!acc_is_present(cell, sizeof cell), 0);
  return bad;
}
