/* With `requires unified_shared_memory`, regions use the host's data unless a map says `close`. */
#pragma omp requires unified_shared_memory

#include "check.h"

int global = 1;
#pragma omp declare target(global)

int main(void) {
  int mapped[1] = {10}, copied[1] = {20}, *unmapped = calloc(1, sizeof(int));
  global = 2;
#pragma omp target map(to : mapped) map(close, to : copied)
  {
    *unmapped = global + mapped[0] + copied[0];
    global = mapped[0] = copied[0] = 5;
  }
  want("write through a host pointer", *unmapped, 32);
  want("write to a global", global, 5);
  want("write to mapped data", mapped[0], 5);
  want("host copy of close data", copied[0], 20);

  free(unmapped);
  return bad;
}
