/* OpenACC 3.3, declare: a global has a device value of its own, which starts as its initializer. */
#include <openacc.h>

#include "check.h"

int counter = 5;
int table[3] = {1, 2, 3};
const int factor = 10;
#pragma acc declare copyin(counter, table, factor)

#pragma acc routine seq
static int step(void) { return ++counter * factor; }

static int run(void) {
  int result = 0;
#pragma acc serial copyout(result) async(1)
  result = step() + table[2];
#pragma acc wait
  return result;
}

int main(void) {
  counter = 100;
  want("result from the initializers", run(), 63);
  want("host value after the kernel", counter, 100);
  want("present", acc_is_present(table, sizeof table), 1);
  table[2] = 7;
  acc_update_device(&table[2], sizeof(int));
  want("result after an update", run(), 77);
  acc_update_self(&counter, sizeof counter);
  want("device value", counter, 7);
  return bad;
}
