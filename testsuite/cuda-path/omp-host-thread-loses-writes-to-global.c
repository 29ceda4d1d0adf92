/* The host's copy of a declare target variable belongs to the host. One thread counts in it while
   another runs kernels that never name it. */
#include <pthread.h>
#include <stdatomic.h>

#include "check.h"

#pragma omp declare target
volatile int steps;
#pragma omp end declare target

static atomic_int started, done;

static void* count(void* unused) {
  while (!started) usleep(200);
  for (int i = 0; i < 200; i++) {
    steps++;
    usleep(200);
  }
  done = 1;
  return unused;
}

int main(void) {
  pthread_t counter;
  CHECK(pthread_create(&counter, NULL, count, NULL) == 0);
  double sum = 0;
  while (!done) {
#pragma omp target map(tofrom : sum)
    for (int i = 0; i < 50000; i++) sum += 1.0 / (i + 1);
    /* Loading the image would outlast the count. */
    started = 1;
  }
  pthread_join(counter, NULL);
  want("increments that survive", steps, 200);
  return bad;
}
