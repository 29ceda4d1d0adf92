/* The routines of OpenACC 3.3 that libgomp 12 lacks. It needs two devices. */
#include <openacc.h>

#include "check.h"

static int source[4] = {1, 2, 3, 4}, target[4];

static void default_queue(void) {
  int cell[1] = {0};
  want("first default queue", acc_get_default_async(), acc_async_default);
  acc_set_default_async(7);
  want("chosen default queue", acc_get_default_async(), 7);
#pragma acc serial copy(cell) async
  cell[0] += 1;
  acc_wait(7);
  want("result on the chosen queue", cell[0], 1);
#pragma acc serial copy(cell) async(7)
  cell[0] += 1;
  acc_wait(acc_async_noval);
  want("result after waiting for the default queue", cell[0], 2);
  acc_set_default_async(acc_async_sync);
#pragma acc serial copy(cell) async
  cell[0] += 1;
  want("result with a synchronous default", cell[0], 3);
  acc_set_default_async(acc_async_default);
  want("restored default queue", acc_get_default_async(), acc_async_default);
}

static void any_queue(void) {
  int cells[3] = {0}, queues[4] = {acc_async_sync, 10, 11, 12};
  for (int i = 0; i < 3; i++) {
#pragma acc serial copyout(cells[i : 1]) async(10 + i)
    cells[i] = 100 + i;
  }
  for (int round = 0; round < 3; round++) {
    int index = acc_wait_any(4, queues);
    CHECK(index >= 1 && index <= 3 && queues[index] != acc_async_sync);
    want("result of the queue that was named", cells[index - 1], 99 + index);
    queues[index] = acc_async_sync;
  }
  want("index with no queue left", acc_wait_any(4, queues), -1);
}

static void other_device(acc_device_t type) {
  int cell[1] = {0}, queue = 3;
  acc_init_device(1, type);
  want("current device after starting another", acc_get_device_num(type), 0);
  for (int way = 0; way < 6; way++) {
    acc_set_device_num(1, type);
#pragma acc serial copy(cell) async(3)
    cell[0] += 1;
    acc_set_device_num(0, type);
    if (way == 0) acc_wait_device(3, 1);
    if (way == 1) acc_wait_all_device(1);
    if (way == 2) CHECK(acc_wait_any_device(1, &queue, 1) == 0);
    if (way == 3) acc_wait_device_async(3, 4, 1);
    if (way == 4) acc_wait_all_device_async(4, 1);
    while (way >= 3 && !(way == 5 ? acc_async_test_all_device(1) : acc_async_test_device(4, 1)))
      usleep(100);
    want("result on the other device", cell[0], way + 1);
  }
}

static void between_devices(acc_device_t type) {
  acc_copyin(source, sizeof source);
  acc_set_device_num(1, type);
  acc_copyin(target, sizeof target);
  source[1] = -1;
  acc_memcpy_d2d(target, source + 1, 2 * sizeof(int), 1, 0);
  acc_memcpy_d2d_async(target + 3, target, sizeof(int), 1, 1, 5);
  acc_wait(5);
  want("host copy after copies between devices", target[0], 0);
  acc_update_self(target, sizeof target);
  want("copies between devices", target[0] * 1000 + target[1] * 100 + target[2] * 10 + target[3],
       2302);

  acc_shutdown_device(1, type);
  want("present on the device that was shut down", acc_is_present(target, 1), 0);
  acc_set_device_num(0, type);
  want("present on the other one", acc_is_present(source, 1), 1);
}

int main(void) {
  acc_device_t type = acc_get_device_type();
  require_separate_memory();
  CHECK(acc_get_num_devices(type) == 2);
  want("shared memory on a device",
       (long)acc_get_property(0, type, acc_property_shared_memory_support), 0);
  want("shared memory on the host",
       (long)acc_get_property(0, acc_device_host, acc_property_shared_memory_support), 1);
  default_queue();
  any_queue();
  other_device(type);
  between_devices(type);
  return bad;
}
