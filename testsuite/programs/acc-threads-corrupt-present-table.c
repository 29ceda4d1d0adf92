/* OpenACC 3.3, execution model and reference counters: host threads that use one device share
   its data, and each may run its own constructs; the counters balance afterwards. */
#include <openacc.h>
#include <pthread.h>
#include <stdio.h>

#include "check.h"

enum { THREADS = 4, STEPS = 2000 };
struct job {
  int* table;
  long sum;
};
static void* work(void* arg) {
  struct job* job = arg;
  int* table = job->table;
  long sum[1] = {0};
  for (int s = 0; s < STEPS; s++) {
#pragma acc serial present(table[0 : 4]) copy(sum)
    sum[0] += table[s % 4];
  }
  job->sum = sum[0];
  return NULL;
}
int main(void) {
  int table[4] = {1, 2, 3, 4};
  struct job jobs[THREADS];
  pthread_t ids[THREADS];
  acc_copyin(table, sizeof table);
  for (int i = 0; i < 4; i++) table[i] = 0; /* only the device has the values now */
  for (int t = 0; t < THREADS; t++) {
    jobs[t].table = table;
    if (pthread_create(&ids[t], NULL, work, &jobs[t])) {
      puts("cannot start a thread");
      return 1;
    }
  }
  for (int t = 0; t < THREADS; t++) {
    pthread_join(ids[t], NULL);
    want("sum of one thread", jobs[t].sum, STEPS / 4 * 10);
  }
  want("present before the exit", !!acc_is_present(table, sizeof table), 1);
  acc_delete(table, sizeof table);
  want("present after the exit", !!acc_is_present(table, sizeof table), 0);
  return bad;
}
