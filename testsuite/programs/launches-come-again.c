/* Each launch is made often enough for a runtime to remember it, and then something about it
   changes. Built as OpenACC or OpenMP. */
#include <pthread.h>

#include "../../benchmarks/directives.h"
#include "check.h"

#ifdef _OPENACC
#include <openacc.h>
#define SERIAL(...) EXPANDED_PRAGMA(acc serial __VA_ARGS__)
#define IS_PRESENT(address) acc_is_present(address, 1)
#else
#include <omp.h>
#define SERIAL(...) EXPANDED_PRAGMA(omp target __VA_ARGS__)
#define IS_PRESENT(address) omp_target_is_present(address, omp_get_default_device())
#endif

enum { N = 16, OFTEN = 7, THREADS = 3 };

static void add(long* to, const long* from, long n, long amount) {
  SERIAL(BOTH(to [0:n]) IN(from [0:n]))
  for (long i = 0; i < n; i++) to[i] = from[i] + amount;
}

static void levels_rotate(void) {
  long levels[3][N] = {{0}}, total = 0;
  for (int level = 0; level < 3; level++) {
    long* values = levels[level];
    ENTER(values [0:N])
  }
  for (long step = 0; step < 3L * OFTEN; step++) {
    add(levels[(step + 1) % 3], levels[step % 3], N, step);
    total += step;
  }
  for (int level = 0; level < 3; level++) {
    long* values = levels[level];
    LEAVE(values [0:N])
  }
  want("three time levels", levels[0][N - 1], total);
}

static void presence_changes(void) {
  long source[N] = {0}, result[N] = {0}, *from = source, *to = result;
  for (int round = 1; round < OFTEN; round++) {
    for (long i = 0; i < OFTEN; i++) {
      source[0] = i;
      add(to, from, N, round);
      want("absent data is copied each time", result[0], i + round);
    }
    source[0] = 100L * round;
    ENTER(from [0:N])
    for (long i = 0; i < OFTEN; i++) {
      source[0] = -1;
      add(to, from, N, i);
      want("present data is not", result[0], 100L * round + i);
    }
    /* The next mapping of it lies elsewhere. */
    DELETE(from [0:N])
    ENTER(to [0:N])
    source[0] = round;
    ENTER(from [0:N])
    for (long i = 0; i < OFTEN; i++) add(to, from, N, i);
    LEAVE(to [0:N])
    DELETE(from [0:N])
    want("data that was mapped anew", result[0], round + OFTEN - 1);
  }
}

static void lengths_change(void) {
  long source[N] = {0}, result[N] = {0};
  for (long i = 0; i < 4L * OFTEN; i++) {
    const long n = i % OFTEN == OFTEN - 1 ? N / 2 : N;
    result[N - 1] = -1;
    add(result, source, n, i);
    want("the end of a section", result[N - 1], n == N ? i : -1);
  }
}

static void a_member_points_elsewhere(void) {
  long one[N] = {1}, other[N] = {2}, seen[1];
  struct {
    long* values;
    long n;
  } holder = {one, N};
  for (long i = 0; i < 4L * OFTEN; i++) {
    holder.values = i / OFTEN % 2 ? other : one;
    holder.values[1] = i;
    SERIAL(IN(holder.values [0:N]) OUT(seen))
    seen[0] = 1000 * holder.values[0] + holder.values[1];
    want("what a member points to", seen[0], 1000 * holder.values[0] + i);
  }
}

static void private_copies_change(void) {
  long values[N] = {0}, seen[1];
  for (long i = 0; i < OFTEN; i++) {
    values[0] = i;
    SERIAL(firstprivate(values) OUT(seen))
    seen[0] = values[0] + ++values[1];
    want("a private array", seen[0], i + 1);
  }
}

static long* shared_input;

/* The input's last reference may go while another thread's kernel has it. */
static void* launch_beside_others(void* failures) {
  long result[N], *input = shared_input;
  for (long i = 0; i < 40L * OFTEN; i++) {
    if (i % 40 == 0) {
      ENTER(input [0:N])
    }
    add(result, input, N, i);
    *(long*)failures += result[N - 1] != 5 + i;
    if (i % 11 == 0) *(long*)failures += IS_PRESENT(result);
    if (i % 40 == 19) {
      DELETE(input [0:N])
    }
  }
  return NULL;
}

static void threads_share_data(void) {
  long input[N] = {[N - 1] = 5}, failures[THREADS] = {0};
  pthread_t threads[THREADS];
  shared_input = input;
  for (int i = 0; i < THREADS; i++)
    CHECK(!pthread_create(&threads[i], NULL, launch_beside_others, &failures[i]));
  for (int i = 0; i < THREADS; i++) {
    CHECK(!pthread_join(threads[i], NULL));
    want("a thread's failures", failures[i], 0);
  }
  want("the input is left behind", IS_PRESENT(input), 0);
  shared_input = NULL;
}

int main(void) {
  require_separate_memory();
  levels_rotate();
  presence_changes();
  lengths_change();
  a_member_points_elsewhere();
  private_copies_change();
  threads_share_data();
  return bad;
}
