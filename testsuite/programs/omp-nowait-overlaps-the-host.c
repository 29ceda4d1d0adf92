/* A `nowait` region starts at once, and the host goes on while it runs. Each kernel here ends only
   after the host has answered it, so a runtime that does not overlap them never finishes. */
#include <omp.h>

#include "flag.h"

static uintptr_t asked, answered;

static void chain(void) {
  int value[1] = {0};
  uintptr_t question = asked, answer = answered;
  FLAG(question) = FLAG(answer) = 0;
  for (int step = 1; step <= 3; step++) {
#pragma omp target nowait map(tofrom : value) depend(inout : value)
    {
      FLAG(question) = step;
      while (FLAG(answer) < step) {
      }
      value[0] = 10 * value[0] + step;
    }
  }
  for (int step = 1; step <= 3; step++) {
    while (FLAG(question) < step) usleep(50);
    FLAG(answer) = step;
  }
#pragma omp taskwait
  want("result of the chain", value[0], 123);
}

static void after_host_task(void) {
  static int value[1];
  uintptr_t question = asked, answer = answered;
  FLAG(question) = FLAG(answer) = 0;
#pragma omp task depend(out : value)
  value[0] = 4;
#pragma omp target nowait map(tofrom : value) depend(inout : value)
  {
    FLAG(question) = 1;
    while (!FLAG(answer)) {
    }
    value[0] *= 10;
  }
#pragma omp task depend(inout : value)
  value[0] += 2;
  while (!FLAG(question)) usleep(50);
  FLAG(answer) = 1;
#pragma omp taskwait
  want("result between host tasks", value[0], 42);
}

int main(void) {
  alarm(60);
  require_separate_memory();
  asked = make_flag();
  answered = make_flag();
  chain();
  after_host_task();
#pragma omp parallel num_threads(2)
#pragma omp single
  after_host_task();
  return bad;
}
