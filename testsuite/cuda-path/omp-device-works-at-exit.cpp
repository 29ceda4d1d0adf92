// A static destructor copies and launches, although the driver started after its object was made.
// The argument says what happens first: `cuda` starts the driver, and `fork` forks.
#include <dlfcn.h>
#include <sys/wait.h>

#include <cstring>

#include "check.h"

#ifdef __clang__
#pragma omp declare target
struct Witness {
  ~Witness() {
#ifdef __NVPTX__
    if (launches > 0) printf("device destructor after %d launches\n", launches);
#endif
  }
  int launches = 0;
};
// Two, since Clang 19's GPU code skips a destructor that is the only one.
Witness witness, idle;
#pragma omp end declare target
#define COUNT_LAUNCH() witness.launches++
#else
#define COUNT_LAUNCH()
#endif

static void add_one(int* cell) {
#pragma omp target map(alloc : cell[0 : 1])
  {
    ++*cell;
    COUNT_LAUNCH();
  }
}

static struct Holder {
  int* cell = nullptr;
  ~Holder() {
    if (cell == nullptr) return;
    int* own = cell;
    add_one(own);
#pragma omp target exit data map(from : own[0 : 1])
    if (*own != 2) _exit(1);
    puts("static destructor");
    fflush(stdout);
  }
} holder;

int main(int argc, char** argv) {
  const char* first = argc > 1 ? argv[1] : "";
  if (strcmp(first, "cuda") == 0) {
    auto* start =
        reinterpret_cast<int (*)(unsigned)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"));
    CHECK(start(0) == 0);
  }
  if (strcmp(first, "fork") == 0 && fork() != 0) {
    int status = 1;
    CHECK(wait(&status) > 0 && status == 0);
  }
  int* cell = holder.cell = new int(0);
#pragma omp target enter data map(to : cell[0 : 1])
  add_one(cell);
}
