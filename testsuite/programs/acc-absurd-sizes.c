/* Deliberately invalid sizes, each in a child with 1 GiB of spare address space and 2 s: every one
   must be refused, not accepted, crashed on or hung on.  Usage: [case number, to run one directly].
 */
#include <openacc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static const char* const names[] = {"acc_malloc SIZE_MAX",        "acc_create SIZE_MAX",
                                    "acc_copyin SIZE_MAX",        "acc_create 2^62",
                                    "acc_create wrapping range",  "enter data, length -1",
                                    "compute copy, length -1",    "acc_copyin SIZE_MAX of present",
                                    "acc_update_device SIZE_MAX", "acc_update_self past the end",
                                    "acc_is_present SIZE_MAX",    "acc_map_data SIZE_MAX"};
enum { CASES = sizeof names / sizeof *names, RETURNED_ERROR = 40, ACCEPTED, NOT_RUN };
static int buffer[1024];

static int attempt(int c) {
  int* p = buffer + 512;
  volatile int minus_one = -1;
  int n = minus_one;
  if (c >= 7 && c <= 10) acc_copyin(p, 64);
  switch (c) {
    case 0:
      return acc_malloc(SIZE_MAX) != NULL;
    case 1:
      return acc_create(p, SIZE_MAX) != NULL;
    case 2:
      return acc_copyin(p, SIZE_MAX) != NULL;
    case 3:
      return acc_create(p, (size_t)1 << 62) != NULL;
    case 4:
      return acc_create((void*)(UINTPTR_MAX - 63), 4096) != NULL;
    case 5: {
#pragma acc enter data copyin(p[0 : n])
    } break;
    case 6:
#pragma acc serial copy(p[0 : n])
      if (n > 0) p[0] = 1;
      break;
    case 7:
      return acc_copyin(p, SIZE_MAX) != NULL;
    case 8:
      acc_update_device(p, SIZE_MAX);
      break;
    case 9:
      acc_update_self(p, 128);
      break;
    case 10:
      return acc_is_present(p, SIZE_MAX);
    default:
      acc_map_data(p, acc_malloc(64), SIZE_MAX);
      break;
  }
  return 1;
}

/* Runs one case in a fresh process; a refusal is an error return, or a message and then exit or
 * abort. */
static int refused(char* self, int c) {
  char number[16], text[512] = "";
  int status;
  FILE* log = tmpfile();
  CHECK(log);
  snprintf(number, sizeof number, "%d", c);
  fflush(stdout);
  pid_t pid = fork();
  CHECK(pid >= 0);
  if (!pid) {
    dup2(fileno(log), 1);
    dup2(fileno(log), 2);
    execl("/proc/self/exe", self, number, (char*)NULL);
    _exit(NOT_RUN);
  }
  CHECK(waitpid(pid, &status, 0) == pid);
  CHECK(!fseek(log, 0, SEEK_SET));
  while (fgets(text, sizeof text, log) && text[0] == '\n') {
  }
  fclose(log);
  text[strcspn(text, "\n")] = 0;
  int sig = WIFSIGNALED(status) ? WTERMSIG(status) : 0, code = sig ? -1 : WEXITSTATUS(status);
  const char* wrong = code == RETURNED_ERROR         ? NULL
                      : code == ACCEPTED             ? "ACCEPTED"
                      : code == NOT_RUN || code == 0 ? "NOT RUN"
                      : sig == SIGALRM               ? "HUNG"
                      : sig && sig != SIGABRT        ? "CRASHED"
                      : !text[0] || strstr(text, "ssertion") || strstr(text, "corrupt") ||
                              strstr(text, "free()") || strstr(text, "malloc()") ||
                              strstr(text, "FAIL")
                          ? "NO DIAGNOSIS"
                          : NULL;
  printf("%-12s %-34s %s %d %s\n", wrong ? wrong : "refused", names[c], sig ? "signal" : "exit",
         sig ? sig : code, text);
  return !wrong;
}

int main(int argc, char** argv) {
  int good = 0;
  require_separate_memory();
  if (argc > 1) { /* the limit is set once the device is up: CUDA reserves much address space */
    rlim_t bytes = memory_bytes(VIRTUAL) + (1L << 30);
    struct rlimit space = {bytes, bytes}, core = {0, 0};
    if (setrlimit(RLIMIT_AS, &space) || setrlimit(RLIMIT_CORE, &core)) return NOT_RUN;
    alarm(2);
    _exit(attempt(atoi(argv[1])) ? ACCEPTED : RETURNED_ERROR);
  }
  for (int c = 0; c < CASES; c++) good += refused(argv[0], c);
  printf("%s %d of %d absurd requests refused\n", good == CASES ? "ok" : "FAIL", good, CASES);
  return good != CASES;
}
