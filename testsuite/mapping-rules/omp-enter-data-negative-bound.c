/* A section of bytes may start one before its pointer, as a halo does. To GCC that is a bias of -1,
   which is also its mark for an iterator. With an argument, the length is -1 instead: an error. */
#include <string.h>

#include "check.h"

static void name_too_much(const char* place) {
  volatile size_t length = -1;
  char on_stack[16] __attribute__((aligned(8)));
  memset(on_stack, 'x', sizeof on_stack);
  char* cells = strcmp(place, "stack") == 0 ? on_stack : calloc(16, 1);
#pragma omp target enter data map(to : cells[0 : length])
  puts("accepted");
}

int main(int argc, char** argv) {
  if (argc > 1) name_too_much(argv[1]);
  const int n = 9 + argc;
  char *buffer = calloc(n + 2, 1), *cells = buffer + 1;
#pragma omp target enter data map(to : cells[-1 : n + 2])
#pragma omp target
  for (int i = -1; i <= n; i++) cells[i] = 7;
#pragma omp target exit data map(from : cells[-1 : n + 2])
  want("first cell", buffer[0], 7);
  want("last cell", buffer[n + 1], 7);
  free(buffer);
  return bad;
}
