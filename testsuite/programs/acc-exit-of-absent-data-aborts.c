/* OpenACC 3.3, exit data and acc_delete: nothing happens for data that is not present,
   and a routine called with zero bytes leaves the counters alone. */
#include <openacc.h>

#include "check.h"

int main(void) {
  int never[3] = {7, 8, 9}, once[3] = {1, 2, 3};
#pragma acc exit data delete (never)
#pragma acc exit data copyout(never) finalize
  want("data that was never present", never[1], 8);
  acc_copyin(once, sizeof once);
#pragma acc serial present(once)
  once[1] = 50;
  acc_delete(once, 0);
  acc_copyout(once, 0);
  want("present after zero-byte calls", !!acc_is_present(once, sizeof once), 1);
  want("host value after zero-byte calls", once[1], 2);
#pragma acc exit data delete (once)
#pragma acc exit data copyout(once)
  want("host value after one exit too many", once[1], 2);
  acc_copyin(once, sizeof once); /* the count must not have gone below zero */
  acc_delete(once, sizeof once);
  want("present after a fresh enter and exit", !!acc_is_present(once, sizeof once), 0);
  return bad;
}
