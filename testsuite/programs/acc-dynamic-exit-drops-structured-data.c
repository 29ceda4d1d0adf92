/* OpenACC 3.3, reference counters: exit data (even with finalize) touches only the dynamic
   counter, a data region only the structured one. Data leaves when both are zero. */
#include <openacc.h>

#include "check.h"

int main(void) {
  int held[4] = {1, 1, 1, 1}, kept[4] = {2, 2, 2, 2};
#pragma acc data copy(held, kept)
  {
#pragma acc serial present(held, kept)
    {
      held[3] = 10;
      kept[3] = 20;
    }
#pragma acc enter data copyin(held, kept)
#pragma acc exit data copyout(held) finalize
    acc_delete(held, sizeof held); /* the dynamic counter is already zero */
    want("present inside the region after finalize", !!acc_is_present(held, sizeof held), 1);
    want("host value inside the region", held[3], 1);
  }
  want("present once both counters are zero", !!acc_is_present(held, sizeof held), 0);
  want("value copied out by the region", held[3], 10);
  want("present on its dynamic counter alone", !!acc_is_present(kept, sizeof kept), 1);
  want("host value while still counted", kept[3], 2);
#pragma acc exit data copyout(kept)
  want("value after the last exit", kept[3], 20);
  want("present after the last exit", !!acc_is_present(kept, sizeof kept), 0);
  return bad;
}
