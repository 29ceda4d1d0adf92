/* What looks like a mapping bug and is none. */
#include <pthread.h>

#include "bugs.h"
#include "check.h"

struct Particle {
  char tag; /* Padding follows. */
  double mass;
  const char* unused_name;
};

static const double weights[3] = {1, 2, 1};

static void scratch_and_padding(void) {
  struct Particle particles[50], copies[50];
  double* scratch = ones();
  double total = 0;
  CREATE(particles, scratch [0:n])
  LOOP(PRESENT(particles, scratch [0:n]))
  for (int i = 0; i < 50; i++) {
    double local[3];
    for (int k = 0; k < 3; k++) local[k] = weights[(i + k) % 3];
    scratch[i] = local[0] + local[1] + local[2];
    particles[i].tag = 'p';
    particles[i].mass = scratch[i];
    particles[i].unused_name = NULL;
  }
  LOOP(PRESENT(particles) OUT(copies))
  for (int i = 0; i < 50; i++) copies[i] = particles[i];
  DELETE(particles, scratch [0:n])
  for (int i = 0; i < 50; i++) {
    struct Particle copy = copies[i];
    copies[i].unused_name = "a host pointer that no kernel follows";
    total += copy.mass;
  }
  LOOP(IN(copies) reduction(+ : total))
  for (int i = 0; i < 50; i++) total += copies[i].mass;
  CHECK(total == 400);
  free(scratch);
}

/* The copies differ, but each side reads only what it has. A library writes where the checker
 * cannot see. */
static void halves(void) {
  double* rho = ones();
  ENTER(rho [0:n])
  LOOP(PRESENT(rho [0:n]))
  for (int i = 0; i < n / 2; i++) rho[i] = 5;
  for (int i = n / 2; i < n; i++) rho[i] += 1;
  CHECK(sscanf("7", "%lf", &rho[3]) == 1 && rho[3] == 7);
  PULL(rho [0:2])
  CHECK(rho[1] == 5 && rho[n - 1] == 2);
  DELETE(rho [0:n])
  free(rho);
}

/* Queues that share nothing, or only read it, and a chain. The host goes on with other data. */
static void queued_work(void) {
  char bytes[6] = {0};
  double *rho = ones(), *own = ones();
  ENTER(bytes, rho [0:n])
  for (int step = 0; step < 20; step++) {
    LOOP(PRESENT(bytes, rho [0:n]) QUEUED(bytes[0]))
    for (int i = 0; i < 3; i++) bytes[i] += (char)rho[i];
    own[step] = rho[step];
  }
  LOOP(PRESENT(bytes, rho [0:n]) QUEUED_APART)
  for (int i = 3; i < 6; i++) bytes[i] = (char)rho[0];
  WAIT
  LEAVE(bytes, rho [0:n])
  CHECK(bytes[2] == 20 && bytes[3] == 1);
  free(rho);
  free(own);
}

#ifdef _OPENMP
static void fill(double* rho, double value) {
#pragma omp target map(from : rho[0 : n]) nowait depend(out : rho[0])
  for (int i = 0; i < n; i++) rho[i] = value;
}

static void other_waits(void) {
  double* rho = ones();
#pragma omp taskgroup
  fill(rho, 2);
  CHECK(rho[9] == 2);
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    fill(rho, 3);
    CHECK(rho[9] == 3);
#pragma omp barrier
#pragma omp single nowait
    {
      fill(rho, 4);
#pragma omp task depend(inout : rho[0])
      rho[9]++;
    }
  }
  CHECK(rho[9] == 5);
  fill(rho, 6);
#pragma omp taskwait depend(in : rho[0])
  CHECK(rho[9] == 6);
  free(rho);
}
#else
static void other_waits(void) {
  double* rho = ones();
  ENTER(rho [0:n])
  LOOP(PRESENT(rho [0:n]) async(3))
  for (int i = 0; i < n; i++) rho[i] = 2;
#pragma acc update self(rho[0 : n]) wait(3) async(4)
  while (!acc_async_test(4)) {
  }
  CHECK(rho[9] == 2);
  DELETE(rho [0:n])
  free(rho);
}
#endif

static void* on_a_thread(void* unused) {
  for (int round = 0; round < 20; round++) {
    scratch_and_padding();
    halves();
  }
  return unused;
}

int main(void) {
  pthread_t other;
  queued_work();
  other_waits();
  CHECK(pthread_create(&other, NULL, on_a_thread, NULL) == 0);
  on_a_thread(NULL);
  CHECK(pthread_join(other, NULL) == 0);
  return 0;
}
