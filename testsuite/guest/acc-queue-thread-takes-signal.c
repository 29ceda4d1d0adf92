/* A program with one thread blocks SIGUSR1 after some queued work, and gets it from sigwait. A
 * thread of the runtime's that did not block it would be killed by it, and the process too. */
#include <signal.h>

#include "check.h"

int main(void) {
  int value = 0, received = 0;
#pragma acc serial copy(value) async(1)
  value = 1;
#pragma acc wait
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGUSR1);
  sigwait(&set, &received);
  CHECK(value == 1 && received == SIGUSR1);
}
