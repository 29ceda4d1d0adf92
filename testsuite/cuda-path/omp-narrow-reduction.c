/* GCC's GPU code calls libatomic for this. With an argument, the kernel follows a host pointer. */
#include "check.h"

int main(int argc, char** argv) {
  short sum = 0;
  const long stray = argc > 1 ? (long)argv[1] : 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 100; i++) sum += stray ? *(char*)stray : i;
  want("sum", sum, 4950);
  return bad;
}
