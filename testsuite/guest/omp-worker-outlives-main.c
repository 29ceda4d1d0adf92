/* A thread that first uses the device after the main thread has ended finds the program's device
 * code and variables, and the process ends only after it. */
#include <pthread.h>

#include "check.h"

#pragma omp declare target
int factor = 3;
#pragma omp end declare target

static pthread_t main_thread;
static int result;

static void check_result(void) {
  if (result != 3) _exit(1);
}

static void* work(void* unused) {
  pthread_join(main_thread, NULL);
  factor = 100;
#pragma omp target map(from : result)
  result = factor;
  return unused;
}

int main(void) {
  pthread_t worker;
  alarm(60);
  atexit(check_result);
  main_thread = pthread_self();
  pthread_create(&worker, NULL, work, NULL);
  pthread_exit(NULL);
}
