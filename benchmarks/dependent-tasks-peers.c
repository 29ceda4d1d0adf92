/* The chain of dependent-tasks.cpp, on StarPU or as OpenMP target tasks. */
#include "clock.h"

#ifdef WITH_STARPU
#include <starpu.h>

static void add_one(void* buffers[], void* argument __attribute__((unused))) {
  ++*(long*)STARPU_VARIABLE_GET_PTR(buffers[0]);
}

static long chain(long count) {
  static struct starpu_codelet codelet = {
      .cpu_funcs = {add_one}, .nbuffers = 1, .modes = {STARPU_RW}};
  long word = 0;
  starpu_data_handle_t handle = NULL;
  starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&word, sizeof word);
  for (long index = 0; index < count; index++) {
    struct starpu_task* task = starpu_task_create();
    task->cl = &codelet;
    task->handles[0] = handle;
    if (starpu_task_submit(task) != 0) break;
  }
  starpu_task_wait_for_all();
  starpu_data_unregister(handle);
  return word;
}
#else
static long chain(long count) {
  long word[1] = {0};
#pragma omp target data map(word)
  {
    for (long index = 0; index < count; index++) {
#pragma omp target nowait depend(inout : word) map(alloc : word)
      word[0]++;
    }
#pragma omp taskwait
  }
  return word[0];
}
#endif

int main(void) {
#ifdef WITH_STARPU
  if (starpu_init(NULL) != 0) return 1;
#endif
  chain(100);
  for (long count = 100000; count <= 1000000; count *= 10) {
    const double start = now();
    const int ok = chain(count) == count;
    const double each = 1e6 * (now() - start) / count;
    /* Neither peer has two kinds of task here. */
    printf("host_%ld %.3f %s\ndevice_%ld %.3f %s\n", count, each, ok ? "ok" : "WRONG", count, each,
           ok ? "ok" : "WRONG");
  }
#ifdef WITH_STARPU
  starpu_shutdown();
#endif
  return 0;
}
