/* What only GCC builds for a GPU: critical sections, tasks, and simd loops that use the lanes. */
#include <omp.h>

#include "cases.h"

enum { N = 1000 };

static int two_names(int mended) {
  int count = 0;
#pragma omp target teams distribute parallel for map(count)
  for (int i = 0; i < N; i++) {
    if (mended || i < N / 2) {
#pragma omp critical(one)
      count++;
    } else {
#pragma omp critical(other)
      /* two_names: data-race one name for both critical sections */
      count++;
    }
  }
  return count == N;
}

static int test_outside(int mended) {
  int most = 0;
#pragma omp target teams distribute parallel for map(most)
  for (int i = 0; i < N; i++) {
    /* test_outside: data-race reads 'most'.*same critical section */
    if (!mended && i <= most) continue;
#pragma omp critical
    if (i > most) most = i;
  }
  return most == N - 1;
}

static int lanes_of_one_thread(int mended) {
  static int sums[N];
  int distance = mended ? 0 : 1;
#pragma omp target simd map(sums)
  /* lanes_of_one_thread: data-race simd lane [0-9]+.*simd lane [0-9]+ */
  for (int i = 1; i < N; i++) sums[i] = sums[i - distance] + 1;
  return sums[N - 1] == 1;
}

/* around_simd_loops: silent */
static int around_simd_loops(void) {
  static int values[N];
  int step = 0;
#pragma omp target map(values, step)
  for (int round = 0; round < 3; round++) {
    step += values[N - 1 - round] + 1;
#pragma omp simd
    for (int i = 0; i < N; i++) values[round % 2 ? i : N - 1 - i] += step;
  }
  return values[0] == 12;
}

/* All lanes store the pooled value, and fill the table.
   simd_reduction_with_a_table: silent */
static int simd_reduction_with_a_table(void) {
  int sum = 0;
#pragma omp target map(sum)
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    volatile int table[] = {1, 3};
    sum += table[i % 2];
  }
  return sum == 2 * N;
}

/* tasks_and_ordered_loops: silent */
static int tasks_and_ordered_loops(void) {
  static int values[N];
  int total = 0;
#pragma omp target parallel map(values, total)
  {
#pragma omp single
    for (int i = 1; i < 20; i++) {
#pragma omp task depend(in : values[i - 1]) depend(out : values[i])
      values[i] = values[i - 1] + 1;
    }
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 20; i++) {
#pragma omp ordered
      total += values[i];
    }
  }
  return total == 190;
}

int main(int argc, char** argv) {
  CASE(two_names);
  CASE(test_outside);
  CASE(lanes_of_one_thread);
  RIGHT_CASE(around_simd_loops);
  RIGHT_CASE(simd_reduction_with_a_table);
  RIGHT_CASE(tasks_and_ordered_loops);
  return 2;
}
