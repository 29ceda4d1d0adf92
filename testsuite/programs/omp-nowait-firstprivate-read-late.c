/* OpenMP 5.2, target with nowait: firstprivate values and section bounds are fixed when the
   construct is encountered, though the task runs after the caller's frame is gone. */

#include "check.h"

enum { N = 12 };
__attribute__((noinline)) static void launch(long* out, int slot, long* gate) {
  long term = 111L * slot;
  double scale = slot + 1;
#pragma omp target map(from : out[slot : 1]) firstprivate(term, scale) depend(inout : gate[0]) \
    nowait
  out[slot] = (long)scale * term;
}
int main(void) {
  long out[N] = {0}, gate = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : gate)
    for (volatile int spin = 0; spin < 5000000; spin = spin + 1) {
    }
    for (int slot = 0; slot < N; slot++) launch(out, slot, &gate);
#pragma omp taskwait
  }
  for (int slot = 0; slot < N; slot++) want("result", out[slot], (slot + 1) * 111L * slot);
  return bad;
}
