/* The ompx_hold map modifier (a Clang extension for OpenACC's structured counter): delete
   clears only the ordinary count, so held data stays until its region ends. */
#include <omp.h>

#include "check.h"

int main(void) {
  int held[2] = {1, 1}, plain[2] = {2, 2}, dev = omp_get_default_device();
#pragma omp target data map(ompx_hold, tofrom : held) map(tofrom : plain)
  {
#pragma omp target
    {
      held[0] = 10;
      plain[0] = 20;
    }
#pragma omp target exit data map(from : held)
#pragma omp target exit data map(delete : held, plain)
    want("held data present", !!omp_target_is_present(held, dev), 1);
    want("held data on the host", held[0], 1);
    want("plain data present", !!omp_target_is_present(plain, dev), 0);
  }
  want("held data after the region", held[0], 10);
  want("deleted data after the region", plain[0], 2);
  want("held data present after the region", !!omp_target_is_present(held, dev), 0);
  return bad;
}
