/* OpenMP 5.2, map with always: the transfer acts like a target update, so an attached pointer
   inside the struct keeps its value on the device and on the host. */

#include "check.h"

struct buffer {
  long before;
  int* bytes;
  long after;
};
int main(void) {
  int store[2] = {11, 22};
  struct buffer b = {1, store, 2};
#pragma omp target data map(to : b, b.bytes[0 : 2])
  {
    store[1] = -1;
    b.before = 100;
#pragma omp target map(always, tofrom : b)
    b.after = b.before + b.bytes[1];
    want("host pointer intact", b.bytes == store, 1);
    want("value read through the device pointer", b.after, 122);
  }
  return bad;
}
