/* The process ends with status 0 when its only thread calls pthread_exit, whatever threads the
 * runtime has started. */
#include <pthread.h>

#include "check.h"

int main(void) {
  int value = 0;
  alarm(60);
#pragma acc serial copy(value) async(1)
  value = 1;
#pragma acc wait
  CHECK(value == 1);
  pthread_exit(NULL);
}
