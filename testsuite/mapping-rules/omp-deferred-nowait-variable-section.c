/* `nowait` constructs behind a host task keep nothing in the frames that they came from. */
#include "check.h"

enum { COUNT = 100, WORDS = 512 };
static int released;

/* With a length that is not a constant, GCC builds the array of kinds on the stack. */
__attribute__((noinline)) static void twice(int* a, int n) {
#pragma omp target map(tofrom : a[0 : n]) depend(inout : a[0]) nowait
  for (int i = 0; i < COUNT; i++) a[i] *= 2;
}

/* GCC passes the address of `a` too, in case that pointer is mapped. */
__attribute__((noinline)) static void enter(int* a, int n) {
#pragma omp target enter data map(to : a[0 : n]) depend(inout : a[0]) nowait
}

/* While the constructs run, the place of their frames holds mapped data that looks like pointers.
 */
__attribute__((noinline)) static void use_the_stack(int* a) {
  unsigned long words[WORDS], pattern = (unsigned long)(a + 1);
  for (int i = 0; i < WORDS; i++) words[i] = pattern;
  int changed = 0;
#pragma omp target data map(to : words)
  {
    __atomic_store_n(&released, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
#pragma omp target map(tofrom : changed)
    for (int i = 0; i < WORDS; i++) changed += words[i] != pattern;
  }
  want("words taken for a pointer to attach", changed, 0);
}

int main(void) {
  const volatile int length = COUNT;
  const int n = length;
  int* a = malloc(n * sizeof *a);
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : a[0])
    {
      while (!__atomic_load_n(&released, __ATOMIC_ACQUIRE)) usleep(50);
      for (int i = 0; i < n; i++) a[i] = 21;
    }
    twice(a, n);
    enter(a, n);
    use_the_stack(a);
  }
  want("result", a[0], 42);
#pragma omp target exit data map(release : a[0 : n])
  free(a);
  return bad;
}
