/* One of each kind of device operation, for an OMPT tool to see. */
#include <omp.h>

#include "check.h"

int main(void) {
  int in[100] = {1}, out[50], kept[25] = {2}, host = omp_get_initial_device();
  struct {
    int* values;
    long count;
  } list = {in, 100};

#pragma omp target enter data map(to : kept)
#pragma omp target teams num_teams(2) map(to : in) map(from : out)
  out[omp_get_team_num()] = in[0] + kept[0];
#pragma omp target update from(kept[0 : 5])
#pragma omp target data map(to : list, list.values[0 : 10])
  {
#pragma omp target nowait map(always, tofrom : kept)
    kept[1] = list.values[0];
#pragma omp taskwait
  }
#pragma omp target exit data map(from : kept)

  void* memory = omp_target_alloc(64, 0);
  CHECK(omp_target_memcpy(memory, in, 32, 0, 0, 0, host) == 0);
  CHECK(omp_target_memcpy(out + 1, memory, 16, 0, 0, host, 0) == 0);
  omp_target_free(memory, 0);
  want("results", 100 * out[0] + 10 * out[1] + kept[1], 311);
  return bad;
}
