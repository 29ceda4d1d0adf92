/* Gives the runtime something to report: "queues" dumps pending work, and "attach" maps a member's
   data without its struct. */
#include <ferry/ferry.h>
#include <openacc.h>
#include <string.h>

#include "flag.h"

static void dump_queues(void) {
  int cells[256] = {0};
  uintptr_t flag = make_flag();
  acc_copyin(cells, sizeof cells);
#pragma acc serial async(12)
  while (!FLAG(flag)) {
  }
  acc_update_self_async(cells, sizeof cells, 12);
  acc_wait_async(12, acc_async_noval);
  ferry_dump_queues();
  FLAG(flag) = 1;
  acc_wait_all();
  ferry_dump_queues();
}

static void attach(void) {
  int values[4] = {0};
  struct {
    int* values;
  } storage = {values}, *inputs = &storage;
#pragma acc enter data copyin(inputs->values[0 : 4])
  printf("%p\n", (void*)&inputs->values);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  if (!strcmp(argv[1], "queues")) dump_queues();
  if (!strcmp(argv[1], "attach")) attach();
  return 0;
}
