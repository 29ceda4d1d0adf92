/* The workloads as one would write them for CUDA by hand, which is the limit for any runtime:
   device memory is allocated once, host memory is pinned, and scalars are a kernel's parameters.
   usage: cuda-workloads CUBIN [NAME]... */
#include <stdint.h>

#include "cuda-driver.h"
#include "harness.h"

static CUstream stream;
static CUmodule module;
/* One sum on the device, and where it lands. */
static CUdeviceptr device_sum;
static double* host_sum;

static CUfunction kernel(const char* name) {
  CUfunction function = NULL;
  DRIVER(cuModuleGetFunction, &function, module, name);
  return function;
}

static void finish(void) { DRIVER(cuStreamSynchronize, stream); }

/* A thread for each of the first word's iterations, or for several if there would be more blocks.
 */
#define RUN(function, most_blocks, ...) run(function, most_blocks, (uint64_t[8]){__VA_ARGS__})
enum { ANY_BLOCKS = 1 << 30, SUMMING_BLOCKS = 1024 };

static void run(CUfunction function, uint64_t most_blocks, uint64_t words[8]) {
  void* parameters[8];
  for (int i = 0; i < 8; i++) parameters[i] = &words[i];
  uint64_t blocks = (words[0] + 255) / 256;
  if (blocks > most_blocks) blocks = most_blocks;
  DRIVER(cuLaunchKernel, function, blocks, 1, 1, 256, 1, 1, 0, stream, parameters, NULL);
}

static uint64_t bits_of(double value) {
  return (union {
           double value;
           uint64_t bits;
         }){value}
      .bits;
}

static void clear_sum(void) { DRIVER(cuMemsetD8Async, device_sum, 0, sizeof(double), stream); }

static double fetch_sum(void) {
  DRIVER(cuMemcpyDtoHAsync, host_sum, device_sum, sizeof(double), stream);
  finish();
  return *host_sum;
}

typedef struct {
  double* host;
  CUdeviceptr device;
  size_t bytes;
} Array;

static void push(Array a) { DRIVER(cuMemcpyHtoDAsync, a.device, a.host, a.bytes, stream); }
static void pull(Array a) { DRIVER(cuMemcpyDtoHAsync, a.host, a.device, a.bytes, stream); }

/* Takes the values over, and has them on both sides when it returns. */
static Array place(double* values, long n) {
  Array a = {.bytes = n * sizeof(double)};
  DRIVER(cuMemHostAlloc, (void**)&a.host, a.bytes, 0);
  DRIVER(cuMemAlloc, &a.device, a.bytes);
  memcpy(a.host, values, a.bytes);
  free(values);
  push(a);
  finish();
  return a;
}

static void drop(Array a) {
  DRIVER(cuMemFreeHost, a.host);
  DRIVER(cuMemFree, a.device);
}

/* Drops the array, and returns the device's values. */
static double* collect(Array a) {
  pull(a);
  finish();
  double* values = memcpy(malloc(a.bytes), a.host, a.bytes);
  drop(a);
  return values;
}

static double launches(int waits) {
  long n = 1024, reps = scaled(2000);
  Array a = place(ramp(n, 0), n);
  CUfunction shift = kernel("shift");
  double start = now();
  for (long r = 0; r < reps; r++) {
    RUN(shift, ANY_BLOCKS, n, a.device, r % 2 ? 3 : -1);
    if (waits || r + 1 == reps) finish();
  }
  double each = (now() - start) / reps;
  return take_ramp(collect(a), n, reps - reps % 2 * 2, 1) ? each : WRONG;
}

static double launch(void) { return launches(1); }
static double launch_queued(void) { return launches(0); }

static double reduce(void) {
  long n = 97L * 512, reps = scaled(1000);
  Array a = place(ramp(n, 0), n);
  CUfunction total = kernel("total");
  int ok = 1;
  double start = now();
  for (long r = 0; r < reps; r++) {
    clear_sum();
    RUN(total, SUMMING_BLOCKS, n, a.device, device_sum);
    ok &= fetch_sum() == 512 * 48 * 97;
  }
  double each = (now() - start) / reps;
  drop(a);
  return ok ? each : WRONG;
}

static double region(long n, long reps) {
  Array a = place(ramp(n, 1), n), b = place(ramp(n, 2), n), c = place(ramp(n, 0), n);
  CUfunction add = kernel("add");
  double start = now();
  for (long r = 0; r < reps; r++) {
    push(a);
    push(b);
    RUN(add, ANY_BLOCKS, n, a.device, b.device, c.device, r);
    pull(c);
    finish();
  }
  double each = (now() - start) / reps;
  drop(a), drop(b);
  return take_ramp(collect(c), n, 2 + reps, 2) ? each : WRONG;
}

/* From the driver's own pool. */
static double scratch(void) {
  long n = scaled(1 << 21), reps = scaled(200);
  CUdeviceptr memory = 0;
  double start = now();
  for (long r = 0; r < reps; r++) {
    DRIVER(cuMemAllocAsync, &memory, n * sizeof(double), stream);
    DRIVER(cuMemFreeAsync, memory, stream);
  }
  return (now() - start) / reps;
}

static double halo(void) {
  long n = 512, reps = scaled(2000);
  Array a = place(ramp(n, 0), n);
  int ok = 1;
  double start = now();
  for (long r = 0; r < reps; r++) {
    a.host[0] = r;
    push(a);
    finish();
    a.host[0] = -1;
    pull(a);
    finish();
    ok &= a.host[0] == r;
  }
  double each = (now() - start) / reps;
  drop(a);
  return ok ? each : WRONG;
}

/* The rows are gathered into one buffer, behind their table, and travel as one copy. */
static double deep_copy(void) {
  long count = scaled(4000), n = 32, words = count * (2 + n);
  size_t row_bytes = n * sizeof(double);
  double** rows = (double**)malloc(count * sizeof *rows);
  for (long k = 0; k < count; k++) rows[k] = ramp(n, k);
  Array all = place(calloc(words, sizeof(double)), words);
  CUfunction double_rows = kernel("double_rows");
  double* values = all.host + 2 * count;
  double start = now();
  for (long k = 0; k < count; k++) {
    const uint64_t entry[2] = {all.device + (2 * count + k * n) * sizeof(double), n};
    memcpy(all.host + 2 * k, entry, sizeof entry);
    memcpy(values + k * n, rows[k], row_bytes);
  }
  push(all);
  RUN(double_rows, ANY_BLOCKS, count, all.device);
  pull(all);
  finish();
  for (long k = 0; k < count; k++) memcpy(rows[k], values + k * n, row_bytes);
  double each = (now() - start) / count;
  drop(all);
  int ok = 1;
  for (long k = 0; k < count; k++) ok &= take_ramp(rows[k], n, 2 * k, 2);
  free((void*)rows);
  return ok ? each : WRONG;
}

static double triad(void) {
  long n = scaled(1 << 26), reps = 20;
  Array a = place(ramp(n, 0), n), b = place(ramp(n, 1), n), c = place(ramp(n, 2), n);
  CUfunction stream_triad = kernel("stream_triad");
  double start = now();
  for (long r = 0; r < reps; r++) {
    RUN(stream_triad, ANY_BLOCKS, n, a.device, b.device, c.device);
    finish();
  }
  double each = (now() - start) / reps;
  drop(b), drop(c);
  return take_ramp(collect(a), n, 7, 4) ? each : WRONG;
}

static double solver(void) {
  long w = 1024, n = w * scaled(1024), steps = 60;
  Array x = place(calloc(n, sizeof(double)), n), r = place(ramp(n, 1), n), p = place(ramp(n, 1), n),
        q = place(ramp(n, 0), n);
  CUfunction apply = kernel("apply"), advance = kernel("advance"), turn = kernel("turn");
  double rr = 0;
  for (long i = 0; i < n; i++) rr += r.host[i] * r.host[i];
  double first_rr = rr;
  double start = now();
  for (long s = 0; s < steps; s++) {
    clear_sum();
    RUN(apply, SUMMING_BLOCKS, n, w, p.device, q.device, device_sum);
    double alpha = rr / fetch_sum();
    clear_sum();
    RUN(advance, SUMMING_BLOCKS, n, bits_of(alpha), x.device, r.device, p.device, q.device,
        device_sum);
    double next_rr = fetch_sum();
    RUN(turn, ANY_BLOCKS, n, bits_of(next_rr / rr), r.device, p.device);
    rr = next_rr;
  }
  finish();
  double each = (now() - start) / steps;
  drop(r), drop(p), drop(q);
  return take_solution(collect(x), w, n, first_rr) ? each : WRONG;
}

static double dot(void) {
  long n = scaled(1 << 26), reps = 10;
  Array a = place(ramp(n, 0), n), b = place(ramp(n, 0), n);
  CUfunction multiply = kernel("multiply");
  double expected = ramp_squared(n);
  int ok = 1;
  double start = now();
  for (long r = 0; r < reps; r++) {
    clear_sum();
    RUN(multiply, SUMMING_BLOCKS, n, a.device, b.device, device_sum);
    ok &= fetch_sum() == expected;
  }
  double each = (now() - start) / reps;
  drop(a), drop(b);
  return ok ? each : WRONG;
}

static double uploads_queued(void) {
  long n = scaled(1 << 22), reps = 10;
  Array total = place(ramp(n, 0), n), input = place(ramp(n, 1), n);
  CUfunction consume = kernel("consume");
  double start = now();
  for (long r = 0; r < reps; r++) {
    push(input);
    RUN(consume, ANY_BLOCKS, n, total.device, input.device);
  }
  finish();
  double each = (now() - start) / reps;
  drop(input);
  return take_ramp(collect(total), n, reps, 1 + reps) ? each : WRONG;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("usage: cuda-workloads CUBIN [NAME]...\n", stderr);
    return 2;
  }
  CUdevice device = 0;
  CUcontext context = NULL;
  DRIVER(cuInit, 0);
  DRIVER(cuDeviceGet, &device, 0);
  DRIVER(cuDevicePrimaryCtxRetain, &context, device);
  DRIVER(cuCtxSetCurrent, context);
  DRIVER(cuStreamCreate, &stream, CU_STREAM_DEFAULT);
  DRIVER(cuModuleLoad, &module, argv[1]);
  DRIVER(cuMemAlloc, &device_sum, sizeof(double));
  DRIVER(cuMemHostAlloc, (void**)&host_sum, sizeof(double), 0);
  return run_workloads(argc - 1, argv + 1);
}
