/* What a program may do under a limit of 4 MiB with --oversubscribe. The argument names a case. On
   the host device the host can use a device address, and faults if its data is evicted. */
#include <ferry/ferry.h>
#include <openacc.h>
#include <string.h>

#include "check.h"

enum { ARRAYS = 16, CELLS = 1 << 18, BYTES = CELLS * sizeof(int) };
static int* arrays[ARRAYS];

static void add_one(int* data) {
#pragma acc parallel loop present(data[0 : CELLS])
  for (int cell = 0; cell < CELLS; cell++) data[cell]++;
}

static long sum_of(const int* data) {
  long sum = 0;
#pragma acc parallel loop present(data[0 : CELLS]) reduction(+ : sum)
  for (int cell = 0; cell < CELLS; cell++) sum += data[cell];
  return sum;
}

static void sweep(int first) {
  for (int index = first; index < ARRAYS; index++) add_one(arrays[index]);
}

static void addresses_stay_valid(void) {
  int* asked = acc_deviceptr(arrays[0]);
  int *data = arrays[1], *used = NULL;
#pragma acc host_data use_device(data)
  used = data;
  int* own = acc_malloc(BYTES / 2);
  own[5] = 42;
  sweep(2);
  CHECK(asked[5] == 0 && used[5] == 1 && own[5] == 42);
  acc_free(own);
  CHECK(ferry_advise(arrays[0], BYTES, FERRY_ADVISE_UNPIN, 0));
  sweep(1);
  CHECK(acc_deviceptr(arrays[0]) == asked && used[5] == 2);
}

/* acc_copyin returns an address whether the program wants one or not, so that pins nothing. */
static void returned_addresses_work(void) {
  int* returned[ARRAYS];
  for (int index = 0; index < ARRAYS; index++) returned[index] = acc_copyin(arrays[index], BYTES);
  for (int index = 0; index < ARRAYS; index++) {
    int* data = returned[index];
#pragma acc parallel loop deviceptr(data)
    for (int cell = 0; cell < CELLS; cell++) data[cell] += 10;
  }
  acc_memcpy_device(returned[0], returned[1], BYTES);
  int value = 0;
  acc_memcpy_from_device(&value, returned[2] + 9, sizeof value);
  CHECK(value == 12 && sum_of(arrays[0]) == 11L * CELLS);
}

static void one_data_region(void) {
  int *a = calloc(3, BYTES), *b = calloc(3, BYTES), *c = calloc(3, BYTES);
#pragma acc data copy(a[0 : 3 * CELLS], b[0 : 3 * CELLS], c[0 : 3 * CELLS])
  {
    add_one(a);
    add_one(c);
    add_one(a);
  }
  CHECK(a[1] == 2 && b[1] == 0 && c[1] == 1);
}

static void read_tables(int advice) {
  for (int index = 0; index < ARRAYS; index++) CHECK(ferry_advise(arrays[index], BYTES, advice, 0));
  for (int round = 0; round < 4; round++) {
    for (int index = 0; index < ARRAYS; index++)
      CHECK(sum_of(arrays[index]) == (long)index * CELLS);
  }
}

static void workspaces(void) {
  char* first = ferry_workspace(1000, 1, 0);
  CHECK(first && ferry_workspace(10, 1, 0) == first && ferry_workspace(10, 2, 0) != first);
  char* larger = ferry_workspace(BYTES, 1, 0);
  larger[BYTES - 1] = 7;
  sweep(0);
  CHECK(larger[BYTES - 1] == 7 && !ferry_workspace(8 * BYTES, 3, 0) && !ferry_workspace(0, 1, 0));
  CHECK(!ferry_advise((void*)&first, sizeof first, FERRY_ADVISE_PREFETCH, 0));
}

static void too_much_at_once(void) {
  int *a = arrays[0], *b = arrays[1], *c = arrays[2], *d = arrays[3], *e = arrays[4];
  /* too much */
#pragma acc parallel loop present(a[0 : CELLS], b[0 : CELLS], c[0 : CELLS], d[0 : CELLS], \
                                  e[0 : CELLS])
  for (int cell = 0; cell < CELLS; cell++) a[cell] = b[cell] + c[cell] + d[cell] + e[cell];
}

static void follow_unseen_pointer(void) {
  int *data = arrays[0], *kept[1];
#pragma acc data create(kept)
  {
#pragma acc serial present(data[0 : CELLS])
    kept[0] = data;
    sweep(1);
#pragma acc serial
    kept[0][0] = 1;
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  for (int index = 0; index < ARRAYS; index++) {
    int* data = arrays[index] = malloc(BYTES);
    for (int cell = 0; cell < CELLS; cell++) data[cell] = index;
#pragma acc enter data copyin(data[0 : CELLS])
  }
  const char* name = argv[1];
  if (!strcmp(name, "addresses")) addresses_stay_valid();
  if (!strcmp(name, "returned")) returned_addresses_work();
  if (!strcmp(name, "region")) one_data_region();
  if (!strcmp(name, "read-only")) read_tables(FERRY_ADVISE_READ_ONLY);
  if (!strcmp(name, "writable")) read_tables(FERRY_ADVISE_WRITABLE);
  if (!strcmp(name, "pin-all")) read_tables(FERRY_ADVISE_PIN);
  if (!strcmp(name, "bad-advice")) read_tables(99);
  if (!strcmp(name, "workspaces")) workspaces();
  if (!strcmp(name, "too-much")) too_much_at_once();
  if (!strcmp(name, "unseen")) follow_unseen_pointer();
  if (!strcmp(name, "dump")) {
    sweep(ARRAYS - 4);
    ferry_dump();
  }
  return 0;
}
