/* A kernel that follows a host pointer. usage: PROGRAM waited|queued|reducing */
#include <stdint.h>
#include <string.h>

#include "check.h"

enum { N = 100 };

/* The address is a number, so that no compiler maps it. */
__attribute__((noipa)) void waited(uintptr_t address) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++) ((int*)address)[i] = i;
}

__attribute__((noipa)) void queued(uintptr_t address) {
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++) ((int*)address)[i] = i;
#pragma acc wait
}

__attribute__((noipa)) void reducing(uintptr_t address) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += ((int*)address)[i];
  printf("%d\n", sum);
}

int main(int argc, char** argv) {
  static int on_the_host[N];
  CHECK(argc == 2);
  if (strcmp(argv[1], "waited") == 0) waited((uintptr_t)on_the_host);
  if (strcmp(argv[1], "queued") == 0) queued((uintptr_t)on_the_host);
  if (strcmp(argv[1], "reducing") == 0) reducing((uintptr_t)on_the_host);
  return 0;
}
