/* Four times the limit is present, in structs with attached arrays, and several threads work on it
   through queues. It prints a sum, which an unlimited run must print too. */
#include <pthread.h>

#include "../../benchmarks/directives.h"
#include "check.h"

enum { THREADS = 4, FIELDS = 16, CELLS = 1 << 18, STEPS = 3, HALO = 64 };

static struct Field {
  long *value, *change;
}* fields[FIELDS];

static void* advance(void* argument) {
  const int thread = (int)(long)argument;
  for (int step = 0; step < STEPS; step++) {
    for (int index = thread; index < FIELDS; index += THREADS) {
      struct Field* field = fields[index];
#ifdef _OPENACC
#pragma acc parallel loop present(field[0 : 1]) async(index)
#elif defined(__clang__) /* libomp 19 can crash if several threads start with a nowait region. */
#pragma omp target teams distribute map(alloc : field[0 : 1])
#else
#pragma omp target teams distribute map(alloc : field[0 : 1]) nowait
#endif
      for (int cell = 0; cell < CELLS; cell++)
        field->value[cell] += field->change[cell] * (step + 1);
    }
#ifdef _OPENACC
    for (int index = thread; index < FIELDS; index += THREADS) {
#pragma acc wait(index)
    }
#else
#pragma omp taskwait
#endif
    /* Most of these find their data evicted. */
    for (int index = thread; index < FIELDS; index += THREADS) {
      long* value = fields[index]->value;
      PULL(value [0:HALO])
      for (int cell = 0; cell < HALO; cell++) value[cell] += 1000;
      PUSH(value [0:HALO])
    }
  }
  return NULL;
}

int main(int argc, char** argv __attribute__((unused))) {
  if (argc == 1) {
    setenv("FERRY_MEMORY_LIMIT", "16M", 0);
    setenv("FERRY_OVERSUBSCRIBE", "on", 0);
  }
  require_separate_memory();
  for (int index = 0; index < FIELDS; index++) {
    struct Field* field = fields[index] = malloc(sizeof *field);
    field->value = malloc(CELLS * sizeof(long));
    field->change = malloc(CELLS * sizeof(long));
    for (int cell = 0; cell < CELLS; cell++)
      field->value[cell] = cell, field->change[cell] = index + cell % 7;
    ENTER(field [0:1])
    ENTER(field->value [0:CELLS], field->change [0:CELLS])
    /* Evicted data must not come from here. */
    for (int cell = 0; cell < CELLS; cell++) field->value[cell] = field->change[cell] = -1;
  }

#ifdef _OPENACC
  pthread_t threads[THREADS];
  for (long thread = 0; thread < THREADS; thread++)
    pthread_create(&threads[thread], NULL, advance, (void*)thread);
  for (int thread = 0; thread < THREADS; thread++) pthread_join(threads[thread], NULL);
#else
#pragma omp parallel for num_threads(THREADS)
  for (long thread = 0; thread < THREADS; thread++) advance((void*)thread);
#endif

  long sum = 0;
  for (int index = 0; index < FIELDS; index++) {
    long *value = fields[index]->value, *change = fields[index]->change;
    /* Nor may it go here. */
    for (int cell = HALO; cell < CELLS; cell++) CHECK(value[cell] == -1 && change[cell] == -1);
    PULL(value [0:CELLS])
    for (int cell = 0; cell < CELLS; cell++) {
      CHECK(value[cell] ==
            cell + (index + cell % 7) * STEPS * (STEPS + 1) / 2 + (cell < HALO ? 1000 * STEPS : 0));
      sum += value[cell];
    }
  }
  printf("%ld\n", sum);
  return 0;
}
