/* Usage: PROGRAM QUEUES MEBIBYTES. Each queue runs a kernel that takes that much stack. */
#include "check.h"
#include "deep-stack.h"

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const int queues = atoi(argv[1]), mebibytes = atoi(argv[2]);
  static int results[64];
  for (int queue = 0; queue < queues; queue++) {
#pragma acc serial copy(results[queue : 1]) async(queue)
    results[queue] = take_stack(mebibytes);
  }
#pragma acc wait
  for (int queue = 0; queue < queues; queue++) CHECK(results[queue] == 1);
  printf("%ld\n", memory_bytes(VIRTUAL) >> 20);
}
