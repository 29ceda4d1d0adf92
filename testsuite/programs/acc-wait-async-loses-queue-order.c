/* OpenACC 3.3, wait with async: later work on one queue starts after earlier work on the
   awaited queue. Waiting for an unused queue, or for the same queue, is allowed. */
#include <openacc.h>

#include "check.h"

int main(void) {
  long digits[1] = {0};
#pragma acc data copyin(digits)
  {
    want("unused queue is idle", !!acc_async_test(41), 1);
    acc_wait(42);
#pragma acc serial present(digits) async(5)
    digits[0] = digits[0] * 10 + 1;
#pragma acc wait(5) async(0)
#pragma acc serial present(digits) async(0)
    digits[0] = digits[0] * 10 + 2;
    acc_wait_async(0, 0);
    acc_wait_async(43, 7);
    acc_wait_async(0, 7);
#pragma acc serial present(digits) async(7)
    digits[0] = digits[0] * 10 + 3;
#pragma acc wait async(2)
#pragma acc update self(digits) async(2)
    acc_wait(2);
    want("steps in order", digits[0], 123);
#pragma acc wait
  }
  return bad;
}
