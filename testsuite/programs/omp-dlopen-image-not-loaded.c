/* A library with its own target code, opened after the device is in use, works, and works again
   after being closed and reopened. Build twice: with -DLIBRARY -shared -fPIC, and as the
   program, which takes the library's path as its argument. */
#ifdef LIBRARY
#pragma omp declare target
static int bias = 5;
#pragma omp end declare target
int add_bias(int value) {
#pragma omp target map(tofrom : value)
  value += bias;
  return value;
}
#else
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char** argv) {
  int value = 0;
  for (int round = 1; round <= 3; round++) {
#pragma omp target map(tofrom : value)
    value += 100;
    void* lib = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!lib) {
      puts("library: got none, wanted a path that opens");
      return 1;
    }
    value = ((int (*)(int))dlsym(lib, "add_bias"))(value);
    dlclose(lib);
    if (value != 105 * round) {
      printf("value: got %d, wanted %d\n", value, 105 * round);
      return 1;
    }
  }
  return 0;
}
#endif
