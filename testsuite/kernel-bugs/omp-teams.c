/* Barriers, locks and flags among the threads of a team. */
#include <omp.h>

#include "cases.h"

enum { THREADS = 4, N = 256 };

/* Clang 19's omp_set_lock lets every thread in on an NVIDIA GPU, so it gets a lock made of atomics.
 */
#ifdef __clang__
typedef int Lock;
static void init_lock(Lock* lock) { *lock = 0; }
static void set_lock(Lock* lock) {
  for (int was_set = 1; was_set;) {
#pragma omp atomic capture
    {
      was_set = *lock;
      *lock = 1;
    }
  }
#pragma omp flush
}
static void unset_lock(Lock* lock) {
#pragma omp flush
#pragma omp atomic write
  *lock = 0;
}
#else
typedef omp_lock_t Lock;
#define init_lock omp_init_lock
#define set_lock omp_set_lock
#define unset_lock omp_unset_lock
#endif

static int missing_barrier(int mended) {
  int in[THREADS] = {0}, out[THREADS];
#pragma omp target parallel num_threads(THREADS) map(in, out)
  {
    const int me = omp_get_thread_num();
    in[me] = me;
    if (mended) {
#pragma omp barrier
    }
    /* missing_barrier: data-race \(team 0, thread [0-3]\).*`omp barrier` */
    out[me] = in[(me + 1) % THREADS];
  }
  return out[0] == 1;
}

/* Barriers come before and after, but not between. */
static int missing_second_barrier(int mended) {
  int values[THREADS] = {0}, sums[THREADS] = {0};
#pragma omp target parallel num_threads(THREADS) map(values, sums)
  for (int round = 0, me = omp_get_thread_num(); round < 2; round++) {
    values[me] = round;
#pragma omp barrier
    /* missing_second_barrier: data-race 'values\[[0-3]\]' */
    sums[me] += values[(me + 1) % THREADS];
    if (mended) {
#pragma omp barrier
    }
  }
  return sums[0] == 1;
}

static int needless_nowait(int mended) {
  static int in[N], out[N];
#pragma omp target parallel num_threads(THREADS) map(in, out)
  {
#pragma omp for nowait
    for (int i = 0; i < N; i++) in[i] = i;
    if (mended) {
#pragma omp barrier
    }
#pragma omp for
    /* needless_nowait: data-race `nowait` */
    for (int i = 0; i < N; i++) out[i] = in[N - 1 - i];
  }
  return out[0] == N - 1;
}

static int barrier_of_one_team(int mended) {
  int in[2][THREADS] = {{0}}, out[2][THREADS];
#pragma omp target teams num_teams(2) map(in, out)
#pragma omp parallel num_threads(THREADS)
  {
    const int team = omp_get_team_num(), me = omp_get_thread_num();
    in[team][me] = 1;
#pragma omp barrier
    /* barrier_of_one_team: data-race team 0.*team 1|team 1.*team 0 */
    out[team][me] = in[mended ? team : 1 - team][0];
  }
  return out[1][0] == 1;
}

static int dynamic_schedule(int mended) {
  static int counts[16];
#pragma omp target parallel for num_threads(THREADS) schedule(dynamic) map(counts)
  /* dynamic_schedule: data-race 'counts\[0\]' */
  for (int i = 0; i < 16; i++) counts[i * mended] += 1;
  return counts[0] == 1;
}

static int shared_in_a_team(int mended) {
  static int out[2][N];
#pragma omp target teams distribute map(out)
  for (int team = 0; team < 2; team++) {
    int scratch[THREADS];
#pragma omp parallel for num_threads(THREADS)
    for (int i = 0; i < N; i++) {
      volatile int own = mended * omp_get_thread_num();
      /* shared_in_a_team: data-race `private\( */
      scratch[own] = i, out[team][i] = scratch[own];
    }
  }
  return out[1][N - 1] == N - 1;
}

static int outside_the_lock(int mended) {
  Lock lock;
  int count = 0, last[THREADS] = {0};
#pragma omp target map(alloc : lock) map(count, last)
  {
    init_lock(&lock);
#pragma omp parallel num_threads(THREADS)
    {
      set_lock(&lock);
      count++;
      unset_lock(&lock);
      /* outside_the_lock: data-race 'last\[0\]' */
      last[mended * omp_get_thread_num()] += 1;
      set_lock(&lock);
      count++;
      unset_lock(&lock);
    }
  }
  return count == 2 * THREADS;
}

static int one_forgets_the_lock(int mended) {
  Lock lock;
  int count = 0;
#pragma omp target map(alloc : lock) map(count)
  {
    init_lock(&lock);
#pragma omp parallel num_threads(THREADS)
    {
      /* one_forgets_the_lock: data-race holds a lock.*under the same lock */
      if (!mended && omp_get_thread_num() == 0) count = 10;
      set_lock(&lock);
      count++;
      unset_lock(&lock);
    }
  }
  return count == THREADS;
}

static int two_locks(int mended) {
  Lock locks[2];
  int count = 0;
#pragma omp target map(alloc : locks) map(count)
  {
    init_lock(&locks[0]);
    init_lock(&locks[1]);
#pragma omp parallel num_threads(THREADS)
    {
      Lock* lock = &locks[mended ? 0 : omp_get_thread_num() % 2];
      set_lock(lock);
      /* two_locks: data-race use one lock */
      count++;
      unset_lock(lock);
    }
  }
  return count == THREADS;
}

/* flag_under_a_lock: silent */
static int flag_under_a_lock(void) {
  Lock lock;
  int data = 0, is_ready = 0, seen = 0;
#pragma omp target map(alloc : lock) map(data, is_ready, seen)
  {
    init_lock(&lock);
#pragma omp parallel num_threads(2)
    for (int is_done = 0; !is_done;) {
      const int writes = omp_get_thread_num() == 0;
      if (writes) data = 7;
      set_lock(&lock);
      if (writes) is_ready = 1;
      is_done = is_ready;
      unset_lock(&lock);
      if (is_done && !writes) seen = data;
    }
  }
  return seen == 7;
}

static int flag_comes_too_soon(int mended) {
  int data = 0, is_ready = 0, seen = 0;
#pragma omp target teams num_teams(2) map(data, is_ready, seen)
#pragma omp parallel num_threads(1)
  if (omp_get_team_num() == 0) {
    if (mended) data = 7;
#pragma omp flush
#pragma omp atomic write
    is_ready = 1;
#pragma omp flush
    if (!mended) data = 7;
  } else {
    for (int is_set = 0; !is_set;) {
#pragma omp atomic read
      is_set = is_ready;
    }
#pragma omp flush
    /* flag_comes_too_soon: data-race 'data'.*make both accesses */
    seen = data;
  }
  return seen == 7;
}

int main(int argc, char** argv) {
  CASE(missing_barrier);
  CASE(missing_second_barrier);
  CASE(needless_nowait);
  CASE(barrier_of_one_team);
  CASE(dynamic_schedule);
  CASE(shared_in_a_team);
  CASE(outside_the_lock);
  CASE(one_forgets_the_lock);
  CASE(two_locks);
  RIGHT_CASE(flag_under_a_lock);
  CASE(flag_comes_too_soon);
  return 2;
}
