/* OpenACC 3.3: struct members are counted one by one, and a pointer is attached until its counter
   drops to zero. */
#include <openacc.h>

#include "check.h"

struct grid {
  int first;
  char gap[100];
  _Alignas(64) double last;
  int* cells;
};

static void* device_value_of(void* slot) {
  void* value = NULL;
  acc_memcpy_from_device((void*)&value, acc_deviceptr(slot), sizeof value);
  return value;
}

int main(void) {
  int cells[4] = {1, 2, 3, 4};
  struct grid g = {.first = 1, .last = 2, .cells = cells};
#pragma acc enter data copyin(g.first, g.last)
  want("gap present", acc_is_present(g.gap, 1), 0);
  want("misalignment", (long)acc_deviceptr(&g.last) % 64, 0);
#pragma acc serial present(g.first, g.last)
  g.last += g.first;
#pragma acc exit data delete (g.first)
  want("other member present", acc_is_present(&g.last, sizeof g.last), 1);
#pragma acc exit data copyout(g.last)
  want("member", (long)g.last, 3);

  void** slot = (void**)&g.cells;
  acc_copyin(&g, sizeof g);
  acc_attach(slot);
  want("attached to absent data", device_value_of((void*)slot) != cells, 0);
  void* device_cells = acc_copyin(cells, sizeof cells);
  acc_attach(slot);
  acc_attach(slot);
  acc_detach(slot);
  acc_update_device(&g, sizeof g);
  acc_update_self(&g, sizeof g);
  want("attached at count one", device_value_of((void*)slot) == device_cells, 1);
  want("host pointer intact", g.cells == cells, 1);
  acc_attach(slot);
  acc_detach_finalize(slot);
  want("detached", device_value_of((void*)slot) == cells, 1);
  return bad;
}
