/* A synchronous region from GCC runs on its caller's thread, unless it would see the host's OpenMP
   state there. Either way, neither side's settings reach the other. */
#define _GNU_SOURCE
#include <omp.h>
#include <unistd.h>

#include "check.h"

static int initial_threads;

static int runs_on_this_thread(void) {
  int thread = 0, threads = 0, level = -1, dynamic = -1, tasks_done = 0;
#pragma omp target map(thread, threads, level, dynamic, tasks_done)
  {
    thread = gettid();
    threads = omp_get_max_threads();
    level = omp_get_level();
    dynamic = omp_get_dynamic();
    omp_set_num_threads(17);
    omp_set_default_allocator(omp_large_cap_mem_alloc);
#pragma omp task shared(tasks_done)
    tasks_done = 1;
  }
  CHECK(threads == initial_threads && level == 0 && !dynamic && tasks_done);
  CHECK(omp_get_max_threads() != 17 && omp_get_default_allocator() == omp_default_mem_alloc);
  return thread == gettid();
}

int main(void) {
  initial_threads = omp_get_max_threads();
  require_separate_memory();
  CHECK(runs_on_this_thread());
  omp_set_num_threads(initial_threads + 100);
  CHECK(runs_on_this_thread() && omp_get_max_threads() == initial_threads + 100);

  omp_set_dynamic(1);
  CHECK(!runs_on_this_thread());
  omp_set_dynamic(0);
#pragma omp parallel num_threads(2)
  CHECK(!runs_on_this_thread());
  CHECK(runs_on_this_thread());

  /* From here on libgomp defers this thread's tasks. */
#pragma omp target nowait if (0)
  {
  }
  runs_on_this_thread();
#pragma omp taskwait
  return 0;
}
