/* A queued kernel runs while the host and other queues go on. It is held by a flag in host memory,
   which only the host device can see. */
#include <openacc.h>
#include <sched.h>

#include "check.h"

int main(void) {
  int open = 0, held[1] = {0}, other[1] = {0};
  int* gate = &open;
#pragma acc serial deviceptr(gate) copy(held) async(1)
  {
    while (!__atomic_load_n(gate, __ATOMIC_ACQUIRE)) sched_yield();
    held[0] += 1;
  }
  /* It must wait for the first one's result, but not make the host wait. */
#pragma acc serial copy(held) async(1)
  held[0] *= 10;
#pragma acc serial copy(other) async(2000000000)
  other[0] = 5;
  acc_wait_async(1, 3);
  acc_wait(2000000000);

  want("the other queue's result", other[0], 5);
  want("the held queue is idle", acc_async_test(1), 0);
  want("the queue behind it is idle", acc_async_test(3), 0);
  want("all queues are idle", acc_async_test_all(), 0);
  __atomic_store_n(gate, 1, __ATOMIC_RELEASE);
  acc_wait(3);
  want("the held queue's result", held[0], 10);
  want("all queues are idle afterwards", acc_async_test_all(), 1);
  return bad;
}
