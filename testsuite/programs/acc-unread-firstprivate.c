/* At -O1, GCC 12 drops the store of an unread firstprivate scalar's address, and the runtime gets
   what was on the stack. Here that is made an address which is not mapped. */
#include <openacc.h>
#include <stdint.h>

#include "check.h"

int cells[8];
#pragma acc declare create(cells)

__attribute__((noinline)) static void soil_stack(uintptr_t value) {
  volatile uintptr_t words[512];
  for (int i = 0; i < 512; i++) words[i] = value;
}

__attribute__((noinline, optimize("O1"))) static void fill(void) {
  int i;
#pragma acc parallel
  for (i = 0; i < 8; i++) cells[i] += i;
}

int main(void) {
  const uintptr_t stale[] = {32, (uintptr_t)-8, (uintptr_t)1 << 45};
  acc_init(acc_device_default);
  for (int round = 0; round < 3; round++) {
    soil_stack(stale[round]);
    fill();
  }
  acc_update_self(cells, sizeof cells);
  want("result", cells[7], 21);
  return bad;
}
