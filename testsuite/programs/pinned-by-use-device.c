/* Hands three arrays of 1 MiB to a library in turn, and then needs two others at once. That fits
   in 4 MiB only if it unpins them, which an argument has it do. */
#include <ferry/ferry.h>

#include "check.h"
#include "directives.h"

enum { ARRAYS = 5, SENT = 3, CELLS = 1 << 18 };

static int hand_over(int* data) {
  const int* address = NULL;
#ifdef _OPENACC
#pragma acc host_data use_device(data)
#else
#pragma omp target data use_device_ptr(data)
#endif
  address = data;
  return address != data;
}

int main(int argc, char** argv __attribute__((unused))) {
  int* arrays[ARRAYS];
  for (int index = 0; index < ARRAYS; index++) {
    int* data = arrays[index] = calloc(CELLS, sizeof(int));
    ENTER(data [0:CELLS])
  }
  for (int index = 0; index < SENT; index++) {
    CHECK(hand_over(arrays[index]));
    if (argc > 1) CHECK(ferry_advise(arrays[index], 0, FERRY_ADVISE_UNPIN, 0));
  }
  int *from = arrays[SENT], *to = arrays[SENT + 1];
  LOOP(PRESENT(from [0:CELLS], to [0:CELLS]))
  for (int cell = 0; cell < CELLS; cell++) to[cell] = from[cell] + 1;
  LEAVE(to [0:CELLS])
  CHECK(to[9] == 1);
  for (int index = 0; index < ARRAYS; index++) free(arrays[index]);
  return 0;
}
