/* Iterators, `present`, the newer memory routines, device identifiers and interop objects. With the
   argument "absent" it names unmapped data as present. With "cuda" it runs no region, and checks
   the interop objects of a GPU. */
#include <omp.h>
#include <string.h>

#include "check.h"

enum { ROWS = 4, COLUMNS = 8 };

static void iterators(void) {
  int *rows[ROWS], sum = 0;
  for (int i = 0; i < ROWS; i++) {
    rows[i] = calloc(COLUMNS, sizeof(int));
    rows[i][1] = i + 1;
  }
#pragma omp target enter data map(to : rows)
#pragma omp target enter data map(iterator(i = 0 : ROWS), to : rows[i][ : COLUMNS])
  for (int i = 0; i < ROWS; i++) rows[i][1] *= 100;
#pragma omp target update to(iterator(i = 0 : ROWS : 2) : rows[i][ : COLUMNS])
#pragma omp target map(present, alloc : rows) map(tofrom : sum)
  for (int i = 0; i < ROWS; i++) sum += rows[i][2] = rows[i][1];
  want("sum over rows that an iterator mapped", sum, 406);
#pragma omp target exit data map(iterator(i = 0 : ROWS), from : rows[i][ : COLUMNS])
  want("row that came back", rows[3][2], 4);
  want("row still present", omp_target_is_present(rows[3], omp_default_device), 0);

#pragma omp target map(iterator(i = 0 : ROWS), tofrom : rows[i][ : COLUMNS]) nowait
  for (int i = 0; i < ROWS; i++) rows[i][0] = 7 + i;
#pragma omp taskwait
  want("row that a region mapped", rows[2][0], 9);
#pragma omp target exit data map(release : rows)
}

static void memory_routines(void) {
  char bytes[4] = {0}, *memory = omp_target_alloc(4, omp_default_device);
  omp_target_memset(memory, 5, 4, omp_default_device);
  CHECK(omp_target_memcpy_async(bytes, memory, 3, 0, 1, omp_initial_device, 0, 0, NULL) == 0);
#pragma omp taskwait
  want("bytes that were set", bytes[0] + bytes[2] + bytes[3], 10);
  omp_target_free(memory, omp_default_device);
}

static void identifiers(void) {
  for (int number = 0; number < omp_get_num_devices(); number++) {
    want("device from its identifier", omp_get_device_from_uid(omp_get_uid_from_device(number)),
         number);
  }
  want("host from its identifier",
       omp_get_device_from_uid(omp_get_uid_from_device(omp_get_num_devices())), omp_initial_device);
  want("unknown identifier", omp_get_device_from_uid("nothing"), omp_invalid_device);
  CHECK(!omp_get_uid_from_device(99));
}

static void interop(int on_cuda) {
  omp_interop_t plain, stream;
  omp_interop_rc_t result;
#pragma omp interop init(target : plain) \
    init(prefer_type("hip", "cuda_driver"), targetsync : stream)
  if (on_cuda) {
    want("usual runtime", omp_get_interop_int(plain, omp_ipr_fr_id, &result), omp_ifr_cuda);
    CHECK(result == omp_irc_success && !omp_get_interop_ptr(plain, omp_ipr_targetsync, &result));
    want("result without a stream", result, omp_irc_no_value);
    CHECK(!strcmp(omp_get_interop_str(stream, omp_ipr_fr_name, NULL), "cuda_driver"));
    CHECK(!strcmp(omp_get_interop_type_desc(stream, omp_ipr_targetsync), "CUstream"));
    CHECK(omp_get_interop_ptr(stream, omp_ipr_targetsync, NULL) &&
          omp_get_interop_ptr(stream, omp_ipr_device_context, NULL));
    omp_get_interop_int(stream, omp_ipr_targetsync, &result);
    want("result for the wrong type", result, omp_irc_type_ptr);
  } else {
    CHECK(!omp_get_interop_int(stream, omp_ipr_fr_id, &result));
    want("result without a foreign runtime", result, omp_irc_no_value);
    CHECK(!omp_get_interop_int(omp_interop_none, omp_ipr_device_num, &result));
    want("result for no object", result, omp_irc_empty);
  }
  CHECK(omp_get_interop_rc_desc(stream, result) &&
        !strcmp(omp_get_interop_name(stream, omp_ipr_vendor), "vendor"));
#pragma omp interop use(stream)
#pragma omp interop destroy(plain) destroy(stream)
  CHECK(stream == omp_interop_none);
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  int unmapped[4];
  if (!strcmp(mode, "absent")) {
#pragma omp target update to(present : unmapped)
  }
  if (strcmp(mode, "cuda") != 0) iterators();
  memory_routines();
  identifiers();
  interop(!strcmp(mode, "cuda"));
  return bad;
}
