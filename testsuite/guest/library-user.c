/* Carries out its arguments in order, on one library at a time. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "check.h"

static int is_done, launches;

static int run(void* library) {
  CHECK(library != NULL);
  return ((int (*)(void))dlsym(library, "run"))();
}

static void* launch(void* unused) {
  while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) {
    int result = 0;
    __atomic_add_fetch(&launches, 1, __ATOMIC_SEQ_CST);
#pragma omp target map(tofrom : result)
    for (volatile int i = 0; i < 1000; i++) result = 1;
    CHECK(result == 1);
  }
  return unused;
}

static void await_next_launch(void) {
  const int seen = __atomic_load_n(&launches, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&launches, __ATOMIC_SEQ_CST) == seen) sched_yield();
}

/* A library is used, or closed at once, or closed as the other thread comes to load it. With two,
 * that thread is still busy with the first by then. */
static void race(char** paths, int rounds) {
  pthread_t other;
  pthread_create(&other, NULL, launch, NULL);
  for (int round = 0; round < rounds; round++) {
    void* first = dlopen(paths[0], RTLD_NOW);
    void* library = dlopen(paths[1], RTLD_NOW);
    if (round % 3 == 0) CHECK(((int (*)(void))dlsym(library, "count"))() == 3);
    if (round % 3 == 1) await_next_launch();
    dlclose(library);
    dlclose(first);
  }
  __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
  pthread_join(other, NULL);
}

int main(int argc, char** argv) {
  void* library = NULL;
  alarm(120);
  for (char** word = argv + 1; word < argv + argc;) {
    const char* command = *word++;
    if (strcmp(command, "open") == 0) library = dlopen(*word++, RTLD_NOW);
    if (strcmp(command, "close") == 0) CHECK(library != NULL && dlclose(library) == 0);
    if (strcmp(command, "run") == 0) printf("%d ", run(library));
    if (strcmp(command, "chdir") == 0) CHECK(chdir(*word++) == 0);
    if (strcmp(command, "remove") == 0) CHECK(remove(*word++) == 0);
    if (strcmp(command, "install") == 0) CHECK(rename(*word++, "plugin.so") == 0);
    if (strcmp(command, "race") == 0) race(word, atoi(word[2]));
  }
  puts("done");
}
