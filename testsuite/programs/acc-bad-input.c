/* Makes the mistake that its argument names. The runtime must end the program with an error; the
   exit handler then checks that the present table is as it was. */
#include <openacc.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

static int mapped[64], absent[64];
static int* own_memory;

static void check_table(void) {
  int seen = 0;
  CHECK(acc_is_present(mapped + 16, 32 * sizeof(int)));
  CHECK(!acc_is_present(mapped, 1) && !acc_is_present(mapped + 48, 1));
  CHECK(!acc_is_present(absent, 1) && !acc_hostptr(own_memory + 32));
  acc_memcpy_from_device(&seen, acc_deviceptr(mapped + 16), sizeof seen);
  CHECK(seen == 7);
  acc_delete(mapped + 16, 32 * sizeof(int)); /* the count is still one */
  CHECK(!acc_is_present(mapped + 16, 1));
  puts("table unchanged");
}

static void make_mistake(const char* name) {
  static int owned[16];
  if (!strcmp(name, "absent")) {
#pragma acc serial copy(mapped[16 : 32]) present(absent)
    mapped[16] = absent[0];
  } else if (!strcmp(name, "partly-present")) {
#pragma acc serial copy(absent, mapped[0 : 32])
    mapped[0] = absent[0];
  } else if (!strcmp(name, "partly-present-exit")) {
    acc_copyout(mapped + 16, 48 * sizeof(int));
  } else if (!strcmp(name, "update-absent")) {
#pragma acc update self(absent)
  } else if (!strcmp(name, "absent-beside-guard-page")) {
    static char guard[4096] __attribute__((aligned(4096)));
    CHECK(mprotect(guard, sizeof guard, PROT_NONE) == 0);
#pragma acc update self(absent)
  } else if (!strcmp(name, "use-device-absent")) {
    int* pointer = absent;
#pragma acc host_data use_device(pointer)
    own_memory = pointer;
  } else if (!strcmp(name, "mapped-twice")) {
    acc_map_data(mapped + 40, own_memory + 32, 16 * sizeof(int));
  } else if (!strcmp(name, "device-memory-mapped-twice")) {
    acc_map_data(owned, own_memory, sizeof owned);
    acc_map_data(absent, own_memory + 8, 32 * sizeof(int));
  } else if (!strcmp(name, "free-mapped")) {
    acc_map_data(owned, own_memory + 8, sizeof owned);
    acc_free(own_memory);
  } else if (!strcmp(name, "free-copied-in")) {
    acc_free(acc_deviceptr(mapped + 16));
  } else if (!strcmp(name, "free-twice")) {
    acc_free(own_memory);
    acc_free(own_memory);
  } else if (!strcmp(name, "unmap-copied-in")) {
    acc_unmap_data(mapped + 16);
  } else if (!strcmp(name, "copy-past-end")) {
    acc_memcpy_to_device(own_memory + 1, absent, sizeof absent);
  } else if (!strcmp(name, "out-of-memory")) {
    char* large = calloc(1, 8 << 20);
#pragma acc enter data copyin(absent, mapped[16 : 32], large[0 : 8 << 20])
    free(large);
  } else if (!strcmp(name, "missing-number")) {
    acc_set_device_num(99, acc_get_device_type());
  } else if (!strcmp(name, "missing-type")) {
    acc_init(acc_device_radeon);
  } else if (!strcmp(name, "bad-queue")) {
    acc_wait(-7);
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  mapped[16] = 7;
  acc_copyin(mapped + 16, 32 * sizeof(int));
  own_memory = acc_malloc(sizeof absent);
  atexit(check_table);
  make_mistake(argv[1]);
  puts("accepted");
  return 0;
}
