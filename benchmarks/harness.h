/* What the offload workloads and their CUDA versions share: the data, the checks and the timing.
   usage: PROGRAM [NAME]...       no name runs the first eleven
   WORKLOADS_SHRINK=N divides sizes and repeat counts by N, for a run on a CPU.
   WORKLOADS_RUNS=N sets the number of timed runs after the warm-up; the default is 3.
   Prints one line a workload: name, median microseconds per operation, ok or WRONG. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "clock.h"

/* A workload returns seconds per operation, or WRONG. */
#define WRONG (-1.0)
static long shrink = 1;

static long scaled(long n) { return n / shrink > 8 ? n / shrink : 8; }

static double* ramp(long n, double first) {
  double* a = malloc(n * sizeof *a);
  for (long i = 0; i < n; i++) a[i] = first + i % 97;
  return a;
}

/* Frees a after checking that a[i] == first + slope * (i % 97). */
static int take_ramp(double* a, long n, double first, double slope) {
  int ok = 1;
  for (long i = 0; i < n; i++) ok &= a[i] == first + slope * (i % 97);
  free(a);
  return ok;
}

/* Frees x after checking that it solves the solver's system, whose right side has this norm. */
static int take_solution(double* x, long w, long n, double squared_norm) {
  double misfit = 0;
  for (long i = 0; i < n; i++) {
    double ax = 4.5 * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < n ? x[i + 1] : 0) -
                (i >= w ? x[i - w] : 0) - (i + w < n ? x[i + w] : 0);
    misfit += (ax - (1 + i % 97)) * (ax - (1 + i % 97));
  }
  free(x);
  return misfit < 1e-16 * squared_norm;
}

/* The dot product of two ramps that start at 0. It is a whole number that a double holds. */
static double ramp_squared(long n) {
  long sum = n / 97 * (96L * 97 * 193 / 6);
  for (long i = 0; i < n % 97; i++) sum += i * i;
  return (double)sum;
}

/* The including file defines these. */
static double launch(void), launch_queued(void), reduce(void), region(long n, long reps),
    scratch(void), halo(void), deep_copy(void), triad(void), solver(void), dot(void),
    uploads_queued(void);

static double region_8k(void) { return region(1 << 10, scaled(500)); }
static double region_8m(void) { return region(scaled(1 << 20), 20); }
static double region_256m(void) { return region(scaled(1 << 25), 3); }

static const struct {
  const char* name;
  double (*run)(void);
} workloads[] = {
    {"launch", launch},
    {"launch_queued", launch_queued},
    {"reduce", reduce},
    {"region_8k", region_8k},
    {"region_8m", region_8m},
    {"region_256m", region_256m},
    {"scratch", scratch},
    {"halo", halo},
    {"deep_copy", deep_copy},
    {"triad", triad},
    {"solver", solver},
    {"dot", dot},
    {"uploads_queued", uploads_queued},
};
/* The others need much memory, and run only when they are named. */
enum { USUAL_WORKLOADS = 11 };

static int by_value(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static long setting(const char* name, long otherwise) {
  const char* value = getenv(name);
  return value ? atol(value) : otherwise;
}

static int run_workloads(int argc, char** argv) {
  shrink = setting("WORKLOADS_SHRINK", 1);
  if (shrink < 1) shrink = 1;
  enum { MOST_RUNS = 99 };
  long count = setting("WORKLOADS_RUNS", 3);
  if (count < 1 || count > MOST_RUNS) {
    fputs("WORKLOADS_RUNS must be from 1 to 99\n", stderr);
    return 1;
  }
  int failed = 0, ran = 0;
  for (size_t w = 0; w < sizeof workloads / sizeof *workloads; w++) {
    int wanted = argc == 1 && w < USUAL_WORKLOADS;
    for (int i = 1; i < argc; i++) wanted |= !strcmp(argv[i], workloads[w].name);
    if (!wanted) continue;
    int ok = workloads[w].run() != WRONG; /* warm-up */
    double runs[MOST_RUNS];
    for (int i = 0; i < count; i++) ok &= (runs[i] = workloads[w].run()) != WRONG;
    qsort(runs, count, sizeof *runs, by_value);
    printf("%-14s %12.4f %s\n", workloads[w].name, 1e6 * runs[count / 2], ok ? "ok" : "WRONG");
    fflush(stdout);
    failed |= !ok;
    ran++;
  }
  return failed || !ran;
}
