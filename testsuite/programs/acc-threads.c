/* 8 host threads map, update and launch on private ranges and on shared ones.  Usage:
   [held|contended] [rounds]. held: main keeps the shared table mapped; contended: the threads race
   to create and delete it. */
#include <openacc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

enum { THREADS = 8, LEN = 64 };
static int rounds = 4000;
static long table[LEN], counts[THREADS];
static int contend;
static pthread_barrier_t barrier;

static int present(void* p) { return acc_is_present(p, 1); }
static void hold(void) {
  acc_copyin(counts, sizeof counts);
  if (!contend) acc_copyin(table, sizeof table);
}
static void release(void) {
  acc_copyout(counts, sizeof counts);
  if (!contend) acc_delete(table, sizeof table);
}

static void* worker(void* arg) {
  long id = (long)arg, mine[LEN];
  pthread_barrier_wait(&barrier);
  for (int r = 0; r < rounds; r++) {
    acc_copyin(table, sizeof table);
    acc_create(mine, sizeof mine);
    for (int i = 0; i < LEN; i++) mine[i] = id * r;
    acc_update_device(mine, sizeof mine);
#pragma acc parallel loop present(mine, table, counts)
    for (int i = 0; i < LEN; i++) {
      mine[i] += table[i];
      if (i == 0) counts[id]++;
    }
    acc_delete(table, sizeof table);
    acc_copyout(mine, sizeof mine);
    for (int i = 0; i < LEN; i++) CHECK(mine[i] == id * r + i);
    CHECK(!present(mine));
  }
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t threads[THREADS];
  if (argc > 2) rounds = atoi(argv[2]);
  if (argc > 1) contend = !strcmp(argv[1], "contended");
  CHECK(argc == 1 || contend || !strcmp(argv[1], "held"));
  require_separate_memory();
  for (int i = 0; i < LEN; i++) table[i] = i;
  CHECK(!pthread_barrier_init(&barrier, NULL, THREADS));
  hold();
  for (long t = 0; t < THREADS; t++) CHECK(!pthread_create(&threads[t], NULL, worker, (void*)t));
  for (int t = 0; t < THREADS; t++) CHECK(!pthread_join(threads[t], NULL));
  for (int t = 0; t < THREADS; t++) CHECK(counts[t] == 0);
  release();
  for (int t = 0; t < THREADS; t++) CHECK(counts[t] == rounds);
  CHECK(!present(table) && !present(counts));
  printf("ok %s: %d threads x %d rounds\n", contend ? "contended" : "held", THREADS, rounds);
  return 0;
}
