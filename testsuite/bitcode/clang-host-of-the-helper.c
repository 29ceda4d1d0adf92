/* A process that makes it hard to start a helper, in the way that its argument names. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int forks;
static atomic_int is_done;

static void count_fork(void) { ++forks; }
static void do_nothing(int number) { (void)number; }

static void reap_all(int number) {
  const int before = errno;
  while (waitpid(-1, NULL, WNOHANG) > 0) do_nothing(number);
  errno = before;
}

static void* reap_and_signal_the_group(void* unused) {
  while (!is_done) {
    kill(0, SIGUSR1);
    reap_all(0);
    usleep(2000);
  }
  return unused;
}

/* Without SA_RESTART. */
static void handle(int number, void (*handler)(int)) {
  const struct sigaction action = {.sa_handler = handler};
  sigaction(number, &action, NULL);
}

int main(int count, char** arguments) {
  const char* way = count > 1 ? arguments[1] : "";
  const int is_busy = strcmp(way, "signals") == 0;
  pthread_t thread = 0;
  pthread_atfork(count_fork, NULL, NULL);
  if (strcmp(way, "ignores") == 0) handle(SIGCHLD, SIG_IGN);
  if (strcmp(way, "reaps") == 0) handle(SIGCHLD, reap_all);
  if (strcmp(way, "closes") == 0) {
    for (int stream = 0; stream < 3; ++stream) close(stream);
  }
  if (is_busy) {
    if (setpgid(0, 0) != 0) return 2;
    handle(SIGUSR1, do_nothing);
    pthread_create(&thread, NULL, reap_and_signal_the_group, NULL);
  }

  int value = 6;
#pragma omp target map(value)
  value *= 7;

  is_done = 1;
  if (is_busy) pthread_join(thread, NULL);
  const int has_child = waitpid(-1, NULL, WNOHANG) != -1;
  return value != 42 ? 3 : forks != 0 ? 4 : has_child ? 5 : 0;
}
