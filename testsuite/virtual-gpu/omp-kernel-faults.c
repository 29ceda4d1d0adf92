/* Its argument names what a kernel does wrong. A comment with that name marks the line. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* GCC's C library for the device lacks the function that glibc's assert calls. */
#ifndef __clang__
#undef assert
#define assert(holds) ((holds) ? (void)0 : (puts(#holds), abort()))
#endif

#pragma omp declare target
/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static int descend(volatile int* depth) {
  volatile int next[300];
  next[0] = *depth + 1;
  return descend(next) + next[0];
}
#pragma omp end declare target

int main(int argc, char** argv) {
  const char* fault = argv[1];
  int data[64] = {0};
  long address = (long)data;
  long far = (long)argc << 36;
  if (strcmp(fault, "host-pointer") == 0) {
#pragma omp target firstprivate(address)
    /* host-pointer */
    *(int*)address = 1;
  } else if (strcmp(fault, "out-of-bounds") == 0) {
#pragma omp target teams distribute parallel for map(data)
    for (int i = 0; i < 64; i++) {
      /* out-of-bounds */
      data[i == 37 ? far : i] = i;
    }
  } else if (strcmp(fault, "misaligned") == 0) {
#pragma omp target map(data)
    /* misaligned */
    *(int*)((char*)data + argc) = 1;
  } else if (strcmp(fault, "recursion") == 0) {
#pragma omp target map(data)
    data[0] = descend(data);
  } else if (strcmp(fault, "assertion") == 0) {
#pragma omp target map(data)
    /* assertion */
    assert(data[0] == 1);
  }
  return 0;
}
