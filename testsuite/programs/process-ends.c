/* Forks, errors and exits while other threads and queues are at work. The argument names a case. */
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

#include "../../benchmarks/directives.h"
#include "check.h"

enum { N = 256, THREADS = 4 };

static void count_up(int* data) {
  LOOP(BOTH(data [0:N]))
  for (int i = 0; i < N; i++) data[i]++;
}

static void* keep_busy(void* unused) {
  int* data = calloc(N, sizeof *data);
  for (;;) count_up(data);
  return unused;
}

static void start_busy_threads(void) {
  pthread_t thread;
  for (int index = 0; index < THREADS; index++)
    CHECK(!pthread_create(&thread, NULL, keep_busy, NULL));
}

static void* make_mistake(void* unused) {
  int* data = calloc(2 * N, sizeof *data);
  ENTER(data [1:N])
  ENTER(data [0:2 * N])
  return unused;
}

/* Returns the child's exit status. */
static int fork_and(int uses_device) {
  int status = 0, data[N] = {0};
  const pid_t child = fork();
  if (child == 0) {
    if (uses_device) count_up(data);
    /* It takes the loader's locks. */
    CHECK(dlopen("libresolv.so.2", RTLD_NOW));
    exit(data[0] == uses_device ? 0 : 2);
  }
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  if (!strcmp(argv[1], "fork-first")) CHECK(fork_and(1) == 0);
  require_separate_memory();

  if (!strcmp(argv[1], "fork-later")) {
    start_busy_threads();
    for (int round = 0; round < 20; round++) CHECK(fork_and(round % 2) == round % 2);
    int data[N] = {0};
    count_up(data);
    _exit(data[0] != 1);
  }
  if (!strcmp(argv[1], "errors")) {
    pthread_t threads[2];
    start_busy_threads();
    for (int index = 0; index < 2; index++)
      CHECK(!pthread_create(&threads[index], NULL, make_mistake, NULL));
    for (int index = 0; index < 2; index++) pthread_join(threads[index], NULL);
  }
  if (!strcmp(argv[1], "queued")) {
    int* data = calloc(N, sizeof *data);
    for (int round = 0; round < 200; round++) {
      LOOP(BOTH(data [0:N]) QUEUED(data[0]))
      for (int i = 0; i < N; i++) data[i]++;
    }
  }
  return 0;
}
