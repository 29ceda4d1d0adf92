/* OpenACC 3.3, acc_copyin, acc_deviceptr, acc_hostptr: an address inside present data
   translates with its offset, in both directions; an address outside gives a null pointer. */
#include <openacc.h>
#include <stdint.h>

#include "check.h"

static long gap(void* a, void* b) { return (long)((uintptr_t)a - (uintptr_t)b); }
int main(void) {
  char first[24] = {0}, second[96] = {0};
#pragma acc data copyin(first, second[16 : 64])
  {
    char* dev = acc_deviceptr(second + 16);
    want("acc_deviceptr offset", gap(acc_deviceptr(second + 79), dev), 63);
    want("acc_hostptr offset", gap(acc_hostptr(dev + 40), second), 56);
    want("acc_hostptr of the other item", gap(acc_hostptr(acc_deviceptr(first + 5)), first), 5);
    want("acc_copyin of a present part", gap(acc_copyin(second + 30, 10), dev), 14);
    acc_delete(second + 30, 10);
    want("byte before the section translates", acc_deviceptr(second + 15) != NULL, 0);
    want("byte after the section translates", acc_deviceptr(second + 80) != NULL, 0);
    want("range running over the end is present", !!acc_is_present(second + 70, 20), 0);
  }
  want("translates after the region", acc_deviceptr(second + 16) != NULL, 0);
  return bad;
}
