/* Once a loop of constructs has warmed up, Ferry and its plugin take nothing from the heap. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include "check.h"

extern void* __libc_malloc(size_t bytes);
extern void* __libc_memalign(size_t alignment, size_t bytes);

enum { MOST_CALLERS = 100000, N = 1000 };
static void* callers[MOST_CALLERS];
static int caller_count = MOST_CALLERS;

static void note(void* caller) {
  const int place = __atomic_fetch_add(&caller_count, 1, __ATOMIC_RELAXED);
  if (place < MOST_CALLERS) callers[place] = caller;
}

/* Each of Ferry's libraries has its own `operator new`, whose two forms come here. */
void* malloc(size_t bytes) {
  note(__builtin_return_address(0));
  return __libc_malloc(bytes);
}

void* aligned_alloc(size_t alignment, size_t bytes) {
  note(__builtin_return_address(0));
  return __libc_memalign(alignment, bytes);
}

static double a[N];

static int allocations_in(int rounds) {
  __atomic_store_n(&caller_count, 0, __ATOMIC_RELAXED);
  for (int round = 0; round < rounds; round++) {
    double sum = 0, step = round, b[N];
#ifdef _OPENACC
#pragma acc parallel loop copy(a) copyout(b) reduction(+ : sum)
#else
#pragma omp target teams distribute parallel for map(a) map(from : b) reduction(+ : sum)
#endif
    for (int i = 0; i < N; i++) sum += b[i] = a[i] = step;
    CHECK(sum == N * step && b[N - 1] == step);
  }
  const int count = __atomic_exchange_n(&caller_count, MOST_CALLERS, __ATOMIC_RELAXED);
  CHECK(count < MOST_CALLERS);
  int ferrys = 0;
  for (int i = 0; i < count; i++) {
    Dl_info owner;
    ferrys += dladdr(callers[i], &owner) && strstr(basename(owner.dli_fname), "ferry");
  }
  return ferrys;
}

int main(void) {
  CHECK(allocations_in(50) > 0);
  CHECK(allocations_in(200) == 0);
  return 0;
}
