/* OpenMP 5.2, declare mapper: a mapper applies to each element of an array, with its own map
   types, and nothing it mapped stays present after the construct. */
#include <omp.h>

#include "check.h"

struct probe {
  int input, unused, output;
};
#pragma omp declare mapper(struct probe p) map(to : p.input) map(from : p.output)
int main(void) {
  struct probe probes[4];
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < 4; i++) probes[i] = (struct probe){round * 10 + i, 7, 0};
#pragma omp target map(tofrom : probes[0 : 4])
    for (int i = 0; i < 4; i++) {
      probes[i].output = 2 * probes[i].input;
      probes[i].input = -1;
    }
    want("output", probes[3].output, 2 * (round * 10 + 3));
    want("input", probes[3].input, round * 10 + 3);
    want("unmapped member", probes[3].unused, 7);
    want("still present", !!omp_target_is_present(probes, omp_get_default_device()), 0);
  }
  return bad;
}
