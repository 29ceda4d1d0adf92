/* Exits with 0 if its region has run, wherever. With an argument it writes beyond an array. */
#include <stdlib.h>

int main(int argc, char** argv) {
  int result = 0;
#pragma omp target map(from : result)
  result = 42;
  volatile char* byte = malloc(1);
  byte[argc - 1] = argv[0][0];
  free((void*)byte);
  return result != 42;
}
