/* A queued upload sees what an earlier queued download writes, also from another queue, and
   memory that queued work still uses is not handed out again. */
#include <openacc.h>

#include "check.h"

static void add_through_the_host(long* values, int n) {
  for (int step = 0; step < 20; step++) {
    int queue = step / 2 % 3;
    acc_wait_all_async(queue);
#pragma acc parallel loop copy(values[0 : n]) async(queue)
    for (int i = 0; i < n; i++) values[i] += step;
  }
  acc_wait_all();
  want("first after round trips", values[0], 190);
  want("last after round trips", values[n - 1], 190);
}

static void delete_under_a_kernel(int n) {
  long* input = malloc(n * sizeof *input);
  long* intruder = calloc(n, sizeof *intruder);
  long sum[1] = {0};
  for (int i = 0; i < n; i++) input[i] = 3;
  acc_copyin(input, n * sizeof *input);
#pragma acc serial present(input[0 : n]) copy(sum) async(1)
  for (int i = 0; i < n; i++) sum[0] += input[i];
  acc_delete(input, n * sizeof *input);
  acc_copyin_async(intruder, n * sizeof *intruder, 2);
  acc_wait(2);
  acc_wait(1);
  want("sum of data that was deleted under its kernel", sum[0], 3L * n);
  acc_delete(intruder, n * sizeof *intruder);
  free(input);
  free(intruder);
}

static void synchronous_work_comes_last(void) {
  int cell[1] = {1};
#pragma acc data copy(cell)
  {
#pragma acc serial present(cell) async(4)
    cell[0] += 1;
#pragma acc serial present(cell)
    cell[0] *= 10;
#pragma acc serial present(cell) async(5)
    cell[0] += 3;
  }
  want("steps in order", cell[0], 23);
}

int main(void) {
  const int sizes[] = {1, 1000, 300000};
  for (int s = 0; s < 3; s++) {
    long* values = calloc(sizes[s], sizeof *values);
    add_through_the_host(values, sizes[s]);
    free(values);
    delete_under_a_kernel(sizes[s]);
  }
  synchronous_work_comes_last();
  return bad;
}
