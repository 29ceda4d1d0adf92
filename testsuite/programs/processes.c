/* Carries out its arguments in order: a number is that many launches, and a word is something that
   a process does to itself. After `fork` the child goes on, and the parent waits for it. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "directives.h"

#ifdef _OPENACC
#include <openacc.h>
static int count_devices(void) { return acc_get_num_devices(acc_device_not_host); }
#else
#include <omp.h>
static int count_devices(void) { return omp_get_num_devices(); }
#endif

static double field[100];

static void launch(int count) {
  for (int step = 0; step < count; step++) {
    LOOP(BOTH(field))
    for (int i = 0; i < 100; i++) field[i] += 1;
  }
}

static void read_stale_data(void) {
  ENTER(field)
  launch(1);
  printf("%g\n", field[0]);
  DELETE(field)
}

/* So many that one of them gets each number that was closed. */
static void write_results(void) {
  for (int index = 0; index < 8; index++) {
    char name[32];
    snprintf(name, sizeof name, "results.%d", index);
    FILE* file = fopen(name, "w");
    if (!file || fputs("my results\n", file) < 0 || fflush(file) != 0) exit(1);
  }
}

static void continue_in_child(void) {
  int status = 0;
  if (fork() == 0) return;
  exit(wait(&status) > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

int main(int argc, char** argv) {
  for (int index = 1; index < argc; index++) {
    const char* word = argv[index];
    launch(atoi(word));
    if (strcmp(word, "query") == 0 && count_devices() < 1) return 1;
    if (strcmp(word, "stale") == 0) read_stale_data();
    if (strcmp(word, "fork") == 0) continue_in_child();
    if (strcmp(word, "closefrom") == 0) closefrom(3);
    if (strcmp(word, "results") == 0) write_results();
    if (strcmp(word, "print") == 0) dprintf(STDOUT_FILENO, "%4000s\n", "printed");
    if (strcmp(word, "sleep") == 0) usleep(1100000);
    if (strcmp(word, "chdir") == 0 && chdir(argv[++index]) != 0) return 1;
    if (strcmp(word, "remove") == 0 && remove(argv[++index]) != 0) return 1;
    if (strcmp(word, "raise") == 0) raise(atoi(argv[++index]));
    if (strcmp(word, "_exit") == 0) _exit(0);
    if (strcmp(word, "exec") == 0) {
      argv[index] = argv[0];
      return execvp(argv[0], argv + index);
    }
  }
  return 0;
}
