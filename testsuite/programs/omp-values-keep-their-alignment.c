/* Small values share one device block; each must still be aligned, and private ones stay private.
 */
#include <omp.h>
#include <stdint.h>

#include "check.h"

struct wide {
  _Alignas(128) char bytes[128];
};
struct mixed {
  char unmapped[8];
  char narrow;
  _Alignas(32) long aligned;
};
static struct wide mapped = {{1}};
static long large[40000] = {3};

int main(void) {
  char odd[3] = {5, 6, 7};
  struct wide copied = {{2}};
  struct mixed members = {.narrow = 8, .aligned = 9};
  uintptr_t addresses[3] = {0};
  long sum = 0;
#pragma omp target map(to : odd, mapped, members.narrow, members.aligned) \
    firstprivate(copied, large) map(from : addresses, sum)
  {
    addresses[0] = (uintptr_t)&mapped;
    addresses[1] = (uintptr_t)&copied;
    addresses[2] = (uintptr_t)&members.aligned;
    sum = odd[2] + mapped.bytes[0] + copied.bytes[0]++ + large[0]++ + members.narrow +
          members.aligned;
  }
  want("sum", sum, 30);
  want("mapped value's misalignment", addresses[0] % 128, 0);
  want("private value's misalignment", addresses[1] % 128, 0);
  want("member's misalignment", addresses[2] % 32, 0);
  want("host values", copied.bytes[0] + large[0], 5);
  want("private array present", omp_target_is_present(large, omp_get_default_device()), 0);
  return bad;
}
