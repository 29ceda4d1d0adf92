// OpenMP 5.2, mapping a closure: captured references and pointers refer to the device's copies
// inside the region, and the host's closure still works afterwards.

#include "check.h"

template <class Body>
static void on_device(int count, Body body) {
#pragma omp target
  for (int i = 0; i < count; i++) body(i);
}
int main() {
  int store[3] = {1, 2, 3}, total = 0;
  int* p = store;
  auto add = [p, &total](int i) { total += p[i]; };
#pragma omp target data map(to : p[0 : 3]) map(tofrom : total)
  {
    store[2] = 1000;
    // Without the clause, Clang takes the closure's use of `total` for the region's own, and makes
    // it firstprivate.
#pragma omp target map(tofrom : total)
    for (int i = 0; i < 3; i++) add(i);
    on_device(3, add);
    want("host total inside the data region", total, 0);
  }
  want("total from the device", total, 12);
  add(2);
  want("total after a call on the host", total, 1012);
  return bad;
}
