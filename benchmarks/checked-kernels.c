/* Kernels with the usual ways of touching memory, for what `ferry run --check` costs. It prints the
   processor time for an element of one pass in nanoseconds, with the mapping and both copies shared
   among the passes; and the peak of resident memory, in bytes for each byte of data.
   usage: checked-kernels triad|queued|stencil|reduce|histogram|gather|bytes MEBIBYTES */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "directives.h"

#ifdef _OPENACC
#define ATOMIC PRAGMA(acc atomic)
#else
#define ATOMIC PRAGMA(omp atomic)
#endif

enum { PASSES = 4, WIDTH = 1000, BINS = 1024 };

static double processor_seconds(void) {
  struct timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* Each takes two arrays of n doubles, the second full of ones, and returns whether it got the
   right answer. */

static int triad(double* a, const double* b, long n) {
  for (int pass = 0; pass < PASSES; pass++) {
    LOOP(PRESENT(a [0:n], b [0:n]))
    for (long i = 0; i < n; i++) a[i] += 3 * b[i];
  }
  PULL(a [0:n])
  return a[n - 1] == 3 * PASSES;
}

static int queued(double* a, const double* b, long n) {
  for (int pass = 0; pass < PASSES; pass++) {
    LOOP(PRESENT(a [0:n], b [0:n]) QUEUED(a[0]))
    for (long i = 0; i < n; i++) a[i] += 3 * b[i];
  }
  WAIT
  PULL(a [0:n])
  return a[n - 1] == 3 * PASSES;
}

static int stencil(double* a, const double* b, long n) {
  for (int pass = 0; pass < PASSES; pass++) {
    LOOP(PRESENT(a [0:n], b [0:n]))
    for (long i = WIDTH; i < n - WIDTH; i++)
      a[i] = b[i - WIDTH] + b[i - 1] + b[i] + b[i + 1] + b[i + WIDTH];
  }
  PULL(a [0:n])
  return a[n / 2] == 5;
}

static int reduce(double* a, const double* b, long n) {
  double sum = 0;
  for (int pass = 0; pass < PASSES; pass++) {
    LOOP(PRESENT(a [0:n], b [0:n]) reduction(+ : sum))
    for (long i = 0; i < n; i++) sum += a[i] + b[i];
  }
  return sum == PASSES * n;
}

static int histogram(double* a, const double* b, long n) {
  int bins[BINS] = {0};
  for (int pass = 0; pass < PASSES; pass++) {
    LOOP(PRESENT(a [0:n], b [0:n]) BOTH(bins))
    for (long i = 0; i < n; i++) {
      const long bin = (i * 7 + (long)(a[i] + b[i])) % BINS;
      ATOMIC
      bins[bin]++;
    }
  }
  return bins[0] == PASSES * n / BINS;
}

/* Neighbouring lanes read far apart. */
static int gather(double* a, const double* b, long n) {
  for (int pass = 0; pass < PASSES; pass++) {
    LOOP(PRESENT(a [0:n], b [0:n]))
    for (long i = 0; i < n; i++) a[i] += b[i * 1237 % n];
  }
  PULL(a [0:n])
  return a[n - 1] == PASSES;
}

/* The shadow's worst case: single bytes, each read by several threads. */
static int bytes(double* a, const double* b, long n) {
  unsigned char* to = (unsigned char*)a;
  const unsigned char* from = (const unsigned char*)b;
  const long count = n * sizeof *a;
  for (int pass = 0; pass < PASSES; pass++) {
    LOOP(PRESENT(to [0:count], from [0:count]))
    for (long i = 8; i < count - 8; i++) to[i] = from[i - 8] + from[i] - from[i + 8];
  }
  PULL(a [0:n])
  return a[n / 2] == 1;
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    int (*run)(double* a, const double* b, long n);
  } kernels[] = {{"triad", triad},   {"queued", queued},       {"stencil", stencil},
                 {"reduce", reduce}, {"histogram", histogram}, {"gather", gather},
                 {"bytes", bytes}};
  const long data_bytes = argc == 3 ? atol(argv[2]) << 20 : 0, n = data_bytes / 2 / sizeof(double);
  for (size_t index = 0; data_bytes > 0 && index < sizeof kernels / sizeof *kernels; index++) {
    if (strcmp(argv[1], kernels[index].name) != 0) continue;
    double *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
    for (long i = 0; i < n; i++) a[i] = 0, b[i] = 1;
    /* Loading the code is not what is measured. */
    LOOP(BOTH(a [0:1]))
    for (int i = 0; i < 1; i++) a[i] = 0;

    const double start = processor_seconds();
    ENTER(a [0:n], b [0:n])
    const char* verdict = kernels[index].run(a, b, n) ? "ok" : "WRONG";
    DELETE(a [0:n], b [0:n])
    const double seconds = processor_seconds() - start;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s_%s %.3f %s\n", argv[1], argv[2], 1e9 * seconds / PASSES / n, verdict);
    printf("%s_%s_memory %.3f ok\n", argv[1], argv[2], 1024.0 * usage.ru_maxrss / data_bytes);
    return *verdict != 'o';
  }
  fputs("usage: checked-kernels triad|queued|stencil|reduce|histogram|gather|bytes MEBIBYTES\n",
        stderr);
  return 2;
}
