/* Usage: PROGRAM MICROSECONDS [save]. After that long, a signal handler calls exit(7) wherever the
 * program is in its stream of constructs. With `save`, an exit handler uses the device too. */
#include <signal.h>
#include <sys/time.h>

#include "check.h"

static int data[64];

/* NOLINTNEXTLINE(bugprone-signal-handler): programs do it all the same. */
static void on_alarm(int signal) { exit(signal == SIGALRM ? 7 : 1); }

static void say_goodbye(void) { puts("goodbye"); }

static void save(void) {
#pragma omp target update from(data)
  puts("saved");
}

static void step(void) {
  int sum = 0;
#pragma omp target map(tofrom : sum)
  sum += ++data[0];
#pragma omp target update from(data)
}

int main(int argc, char** argv) {
  CHECK(argc >= 2);
  atexit(say_goodbye);
#pragma omp target enter data map(to : data)
  step();
  if (argc > 2) atexit(save);
  puts("started");
  signal(SIGALRM, on_alarm);
  const struct itimerval once = {.it_value = {0, atoi(argv[1])}};
  setitimer(ITIMER_REAL, &once, NULL);
  for (;;) step();
}
