/* acc_hostptr, acc_free and acc_map_data must not slow down (over 20x) or overflow a 1 MiB stack
   when N mappings, entered in ascending order, are live instead of 100.  Usage: [N = 100000]. */
#include <openacc.h>
#include <pthread.h>

#include "stress.h"

enum { CALLS = 500 };
static int n = 100000, ok = 1;
static acc_device_t type;
static long* host;
static void** device;

static void measure(int live, double us[3]) {
  static long spare[2];
  double t0 = cpu();
  for (int i = 0; i < CALLS; i++) {
    int k = below(live);
    CHECK(acc_hostptr((long*)device[k] + 1) == host + 4L * k + 1);
  }
  double t1 = cpu();
  for (int i = 0; i < CALLS; i++) {
    void* d = acc_malloc(sizeof spare);
    CHECK(d);
    acc_free(d);
  }
  void* d = acc_malloc(sizeof spare);
  CHECK(d && !acc_hostptr(d));
  double t2 = cpu();
  for (int i = 0; i < CALLS; i++) {
    acc_map_data(spare, d, sizeof spare);
    acc_unmap_data(spare);
  }
  us[2] = (cpu() - t2) * 1e6 / CALLS;
  us[1] = (t2 - t1) * 1e6 / CALLS;
  us[0] = (t1 - t0) * 1e6 / CALLS;
  acc_free(d);
}

static void* body(void* unused) {
  double few[3], many[3];
  acc_set_device_type(type);
  for (int i = 0; i < n; i++) {
    if (i == 100) measure(i, few);
    CHECK((device[i] = acc_create(host + 4L * i, 16)));
  }
  measure(n, many);
  for (int i = 0; i < n; i++) acc_delete(host + 4L * i, 16);
  for (int i = 0; i < 3; i++) ok &= fast_enough(many[i] < 20 * few[i] + 5);
  printf(
      "%s us/call at 100 -> %d mappings: hostptr %.2f -> %.2f, malloc+free %.2f -> %.2f, "
      "map+unmap %.2f -> %.2f\n",
      ok ? "ok" : "FAIL", n, few[0], many[0], few[1], many[1], few[2], many[2]);
  return unused;
}

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_attr_t attr;
  if (argc > 1) n = atoi(argv[1]);
  CHECK(n > 100);
  require_separate_memory();
  type = acc_get_device_type();
  host = calloc(4L * n, sizeof *host);
  device = (void**)calloc(n, sizeof *device);
  CHECK(host && device);
  CHECK(!pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, 1 << 20));
  CHECK(!pthread_create(&thread, &attr, body, NULL) && !pthread_join(thread, NULL));
  return !ok;
}
