/* Not required by OpenACC 3.3, but libgomp allows it: after acc_shutdown the device can be
   initialized again, with no data present and with working queues. */
#include <openacc.h>

#include "check.h"

int main(void) {
  acc_device_t type = acc_get_device_type();
  int cell[2] = {0, 0};
  for (int round = 1; round <= 3; round++) {
    acc_init(type);
    want("present after init", !!acc_is_present(cell, sizeof cell), 0);
    cell[0] = round;
    acc_copyin(cell, sizeof cell);
#pragma acc serial present(cell) async(1)
    cell[1] = cell[0] * 7;
#pragma acc update self(cell) async(1)
    acc_wait(1);
    want("result", cell[1], round * 7);
    acc_shutdown(type);
  }
  return bad;
}
