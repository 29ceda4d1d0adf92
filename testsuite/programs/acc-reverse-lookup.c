/* acc_hostptr, acc_free and acc_map_data must not overflow a 1 MiB stack when N mappings, entered
   in ascending order, are live. Usage: [N = 100000]. */
#include <openacc.h>
#include <pthread.h>

#include "check.h"

enum { CALLS = 500 };
static int n = 100000;
static acc_device_t type;
static long* host;
static void** device;

static void look_up_among(int live) {
  static long spare[2];
  for (int i = 0; i < CALLS; i++) {
    int k = below(live);
    CHECK(acc_hostptr((long*)device[k] + 1) == host + 4L * k + 1);
  }
  for (int i = 0; i < CALLS; i++) {
    void* d = acc_malloc(sizeof spare);
    CHECK(d);
    acc_free(d);
  }
  void* d = acc_malloc(sizeof spare);
  CHECK(d && !acc_hostptr(d));
  for (int i = 0; i < CALLS; i++) {
    acc_map_data(spare, d, sizeof spare);
    CHECK(acc_hostptr(d) == spare);
    acc_unmap_data(spare);
  }
  acc_free(d);
}

static void* body(void* unused) {
  acc_set_device_type(type);
  for (int i = 0; i < n; i++) {
    if (i == 100) look_up_among(i);
    CHECK((device[i] = acc_create(host + 4L * i, 16)));
  }
  look_up_among(n);
  for (int i = 0; i < n; i++) acc_delete(host + 4L * i, 16);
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
  return 0;
}
