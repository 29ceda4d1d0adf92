/* OpenMP 5.2, pointer initialization: a pointer that matches no mapped item keeps its
   original value inside the target region. It is compared here, never dereferenced. */
#include <stdint.h>
#include <stdio.h>
int main(void) {
  int host_only[4] = {0};
  int* p = &host_only[1];
  uintptr_t inside = 1;
#pragma omp target map(from : inside)
  inside = (uintptr_t)p;
  if (inside != (uintptr_t)p) {
    printf("pointer in the region: got %#lx, wanted %p\n", (unsigned long)inside, (void*)p);
    return 1;
  }
  return 0;
}
