/* Offload workloads that measure a runtime. One source, built either as OpenACC (-fopenacc) or as
   OpenMP target (-fopenmp). Every workload checks its own result. */
#include "directives.h"
#include "harness.h"

/* A tiny kernel on present data, waited for each time. */
static double launch(void) {
  long n = 1024, reps = scaled(2000);
  double* a = ramp(n, 0);
  ENTER(a [0:n])
  double start = now();
  for (long r = 0; r < reps; r++) {
    double step = r % 2 ? 3 : -1;
    LOOP(PRESENT(a [0:n]))
    for (long i = 0; i < n; i++) a[i] += step;
  }
  double each = (now() - start) / reps;
  LEAVE(a [0:n])
  return take_ramp(a, n, reps - reps % 2 * 2, 1) ? each : WRONG;
}

/* The same kernel, queued in order and waited for once. */
static double launch_queued(void) {
  long n = 1024, reps = scaled(2000);
  double* a = ramp(n, 0);
  ENTER(a [0:n])
  double start = now();
  for (long r = 0; r < reps; r++) {
    double step = r % 2 ? 3 : -1;
    LOOP(PRESENT(a [0:n]) QUEUED(a[0]))
    for (long i = 0; i < n; i++) a[i] += step;
  }
  WAIT
  double each = (now() - start) / reps;
  LEAVE(a [0:n])
  return take_ramp(a, n, reps - reps % 2 * 2, 1) ? each : WRONG;
}

/* A sum over present data whose result the host needs at once. */
static double reduce(void) {
  long n = 97 * 512, reps = scaled(1000);
  double* a = ramp(n, 0);
  int ok = 1;
  ENTER(a [0:n])
  double start = now();
  for (long r = 0; r < reps; r++) {
    double sum = r;
    LOOP(PRESENT(a [0:n]) reduction(+ : sum))
    for (long i = 0; i < n; i++) sum += a[i];
    ok &= sum == r + 512 * 48 * 97;
  }
  double each = (now() - start) / reps;
  DELETE(a [0:n])
  free(a);
  return ok ? each : WRONG;
}

/* c = a + b, mapping all three arrays for every kernel. */
static double region(long n, long reps) {
  double *a = ramp(n, 1), *b = ramp(n, 2), *c = ramp(n, 0);
  double start = now();
  for (long r = 0; r < reps; r++) {
    LOOP(IN(a [0:n], b [0:n]) OUT(c [0:n]))
    for (long i = 0; i < n; i++) c[i] = a[i] + b[i] + r;
  }
  double each = (now() - start) / reps;
  free(a);
  free(b);
  return take_ramp(c, n, 2 + reps, 2) ? each : WRONG;
}
/* A 16 MiB scratch array created and deleted, with no transfer. */
static double scratch(void) {
  long n = scaled(1 << 21), reps = scaled(200);
  double* a = ramp(n, 0);
  double start = now();
  for (long r = 0; r < reps; r++) {
    CREATE(a [0:n])
    DELETE(a [0:n])
  }
  double each = (now() - start) / reps;
  return take_ramp(a, n, 0, 1) ? each : WRONG;
}

/* A 4 KiB halo sent to the device and fetched back. */
static double halo(void) {
  long n = 512, reps = scaled(2000);
  double* a = ramp(n, 0);
  int ok = 1;
  ENTER(a [0:n])
  double start = now();
  for (long r = 0; r < reps; r++) {
    a[0] = r;
    PUSH(a [0:n])
    a[0] = -1;
    PULL(a [0:n])
    ok &= a[0] == r;
  }
  double each = (now() - start) / reps;
  DELETE(a [0:n])
  free(a);
  return ok ? each : WRONG;
}

/* An array of rows, each with its own small allocation: in, one kernel, out. Per row. */
static double deep_copy(void) {
  struct row {
    double* values;
    long n;
  };
  long count = scaled(4000), n = 32;
  struct row* rows = malloc(count * sizeof *rows);
  for (long k = 0; k < count; k++) rows[k] = (struct row){ramp(n, k), n};
  double start = now();
  ENTER(rows [0:count])
  for (long k = 0; k < count; k++) {
    struct row* row = &rows[k];
    ENTER(row->values [0:n])
  }
  LOOP(PRESENT(rows [0:count]))
  for (long k = 0; k < count; k++)
    for (long i = 0; i < rows[k].n; i++) rows[k].values[i] *= 2;
  for (long k = 0; k < count; k++) {
    struct row* row = &rows[k];
    LEAVE(row->values [0:n])
  }
  DELETE(rows [0:count])
  double each = (now() - start) / count;
  int ok = 1;
  for (long k = 0; k < count; k++) ok &= take_ramp(rows[k].values, n, 2 * k, 2);
  free(rows);
  return ok ? each : WRONG;
}

/* STREAM triad on three present 512 MiB arrays: the launch shape decides its speed. */
static double triad(void) {
  long n = scaled(1 << 26), reps = 20;
  double *a = ramp(n, 0), *b = ramp(n, 1), *c = ramp(n, 2);
  ENTER(a [0:n], b [0:n], c [0:n])
  double start = now();
  for (long r = 0; r < reps; r++) {
    LOOP(PRESENT(a [0:n], b [0:n], c [0:n]))
    for (long i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
  }
  double each = (now() - start) / reps;
  LEAVE(a [0:n])
  DELETE(b [0:n], c [0:n])
  free(b);
  free(c);
  return take_ramp(a, n, 7, 4) ? each : WRONG;
}

/* Conjugate gradients on a shifted five-point Laplacian, 1024 wide. Per iteration. */
static double solver(void) {
  long w = 1024, n = w * scaled(1024), steps = 60;
  double *x = calloc(n, sizeof *x), *r = ramp(n, 1), *p = ramp(n, 1), *q = ramp(n, 0);
  double rr = 0;
  for (long i = 0; i < n; i++) rr += r[i] * r[i];
  double first_rr = rr;
  ENTER(x [0:n], r [0:n], p [0:n])
  CREATE(q [0:n])
  double start = now();
  for (long s = 0; s < steps; s++) {
    double pq = 0, next_rr = 0;
    LOOP(PRESENT(p [0:n], q [0:n]) reduction(+ : pq))
    for (long i = 0; i < n; i++) {
      q[i] = 4.5 * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0) -
             (i >= w ? p[i - w] : 0) - (i + w < n ? p[i + w] : 0);
      pq += p[i] * q[i];
    }
    double alpha = rr / pq;
    LOOP(PRESENT(x [0:n], r [0:n], p [0:n], q [0:n]) reduction(+ : next_rr))
    for (long i = 0; i < n; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next_rr += r[i] * r[i];
    }
    double beta = next_rr / rr;
    LOOP(PRESENT(r [0:n], p [0:n]))
    for (long i = 0; i < n; i++) p[i] = r[i] + beta * p[i];
    rr = next_rr;
  }
  double each = (now() - start) / steps;
  LEAVE(x [0:n])
  DELETE(r [0:n], p [0:n], q [0:n])
  free(r), free(p), free(q);
  return take_solution(x, w, n, first_rr) ? each : WRONG;
}

/* A dot product over 1 GiB of present data: the reduction must fill the device. */
static double dot(void) {
  long n = scaled(1 << 26), reps = 10;
  double *a = ramp(n, 0), *b = ramp(n, 0), expected = ramp_squared(n);
  int ok = 1;
  ENTER(a [0:n], b [0:n])
  double start = now();
  for (long r = 0; r < reps; r++) {
    double sum = 0;
    LOOP(PRESENT(a [0:n], b [0:n]) reduction(+ : sum))
    for (long i = 0; i < n; i++) sum += a[i] * b[i];
    ok &= sum == expected;
  }
  double each = (now() - start) / reps;
  DELETE(a [0:n], b [0:n])
  free(a), free(b);
  return ok ? each : WRONG;
}

/* A queued upload of 32 MiB, behind the kernel that has used up the one before. */
static double uploads_queued(void) {
  long n = scaled(1 << 22), reps = 10;
  double *total = ramp(n, 0), *input = ramp(n, 1);
  ENTER(total [0:n])
  CREATE(input [0:n])
  double start = now();
  for (long r = 0; r < reps; r++) {
    PUSH_QUEUED(total[0], input [0:n])
    LOOP(PRESENT(total [0:n], input [0:n]) QUEUED(total[0]))
    for (long i = 0; i < n; i++) {
      total[i] += input[i];
      input[i] = 0;
    }
  }
  WAIT
  double each = (now() - start) / reps;
  LEAVE(total [0:n])
  DELETE(input [0:n])
  free(input);
  return take_ramp(total, n, reps, 1 + reps) ? each : WRONG;
}

int main(int argc, char** argv) { return run_workloads(argc, argv); }
