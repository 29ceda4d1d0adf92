/* Makes the mistake that its argument names. The runtime must end the program with an error; the
   exit handler then checks that the present table is as it was. Without an argument it makes the
   mistakes for which OpenMP prescribes a return value. */
#include <omp.h>
#include <string.h>

#include "check.h"

static int mapped[64], absent[64];
static int* own_memory;
static int device;

static void check_table(void) {
  CHECK(omp_target_is_present(mapped + 16, device) && omp_target_is_present(mapped + 47, device));
  CHECK(!omp_target_is_present(mapped, device) && !omp_target_is_present(mapped + 48, device));
  CHECK(!omp_target_is_present(absent, device));
#pragma omp target exit data map(release : mapped[16 : 32])
  CHECK(!omp_target_is_present(mapped + 16, device));
  puts("table unchanged");
}

static void make_mistake(const char* name) {
  static int owned[16];
  if (!strcmp(name, "partly-present")) {
#pragma omp target map(absent, mapped[0 : 32])
    mapped[0] = absent[0];
  } else if (!strcmp(name, "partly-present-update")) {
#pragma omp target update from(mapped[32 : 32])
#ifdef __clang__
  } else if (!strcmp(name, "absent")) {
#pragma omp target map(mapped[16 : 32]) map(present, to : absent)
    mapped[16] = absent[0];
#endif
  } else if (!strcmp(name, "free-mapped")) {
    omp_target_associate_ptr(owned, own_memory, sizeof owned, 8, device);
    omp_target_free(own_memory, device);
  } else if (!strcmp(name, "out-of-memory")) {
    char* large = calloc(1, 8 << 20);
#pragma omp target enter data map(to : absent, mapped[16 : 32], large[0 : 8 << 20])
    free(large);
  } else if (!strcmp(name, "missing-number")) {
#pragma omp target device(99) map(absent)
    absent[0] = 1;
  }
}

static void check_return_values(void) {
  const int host = omp_get_initial_device();
  CHECK(omp_target_associate_ptr(mapped + 40, own_memory, 64, 0, device) != 0);
  CHECK(omp_target_associate_ptr(absent, own_memory, sizeof absent, 8, device) != 0);
  CHECK(omp_target_associate_ptr(absent, own_memory, sizeof absent, 0, 99) != 0);
  CHECK(omp_target_disassociate_ptr(absent, device) != 0);
  CHECK(omp_target_disassociate_ptr(mapped + 16, device) != 0);
  CHECK(omp_target_alloc(8, 99) == NULL);
  CHECK(omp_target_memcpy(own_memory, absent, 8, 0, 0, 99, host) != 0);
  CHECK(omp_target_memcpy(NULL, absent, 8, 0, 0, device, host) != 0);
  CHECK(!omp_target_is_present(mapped + 16, 99));
}

int main(int argc, char** argv) {
  device = omp_get_default_device();
#pragma omp target enter data map(to : mapped[16 : 32])
  own_memory = omp_target_alloc(sizeof absent, device);
  atexit(check_table);
  if (argc == 1) {
    check_return_values();
    return 0;
  }
  make_mistake(argv[1]);
  puts("accepted");
  return 0;
}
