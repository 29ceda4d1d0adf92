/* Needs two devices. Each has its own data; the plain host shares the program's. */
#include <openacc.h>
#include <pthread.h>

#include "check.h"

static void* current_number(void* result) {
  *(int*)result = acc_get_device_num(acc_get_device_type());
  return NULL;
}

int main(void) {
  const acc_device_t type = acc_get_device_type();
  int cell[1] = {0}, number = -1;
  CHECK(type != acc_device_host && acc_get_num_devices(type) == 2);
  CHECK(acc_get_num_devices(acc_device_not_host) == 2 &&
        acc_get_num_devices(acc_device_radeon) == 0);
  CHECK(acc_get_property_string(1, type, acc_property_name) != NULL);
  CHECK(acc_get_property_string(2, type, acc_property_name) == NULL);

  for (int device = 0; device < 2; device++) {
    acc_set_device_num(device, type);
    want("present from the other device", acc_is_present(cell, sizeof cell), 0);
    cell[0] = device + 1;
    acc_copyin(cell, sizeof cell);
#pragma acc serial present(cell) async
    cell[0] *= 10;
  }
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, current_number, &number) && !pthread_join(thread, NULL));
  want("a new thread's device", number, 1);

  const size_t free_before = acc_get_property(1, type, acc_property_free_memory);
  void* memory = acc_malloc(4 << 20);
  want("memory taken", free_before - acc_get_property(1, type, acc_property_free_memory), 4 << 20);
  acc_free(memory);

  for (int device = 0; device < 2; device++) {
    acc_set_device_num(device, type);
    acc_copyout(cell, sizeof cell);
    want("result", cell[0], 10L * (device + 1));
  }

  acc_set_device_type(acc_device_host);
#pragma acc serial copyin(cell)
  cell[0] = 3;
  want("written in place on the plain host", cell[0], 3);
  want("the plain host's device address", acc_deviceptr(cell) == cell, 1);
  return bad;
}
