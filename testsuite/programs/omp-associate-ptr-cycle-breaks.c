/* OpenMP 5.2, omp_target_associate_ptr: the association has an infinite reference count and
   honours the offset; disassociating ends it and leaves the device memory to be used again. */
#include <omp.h>

#include "check.h"

int main(void) {
  int dev = omp_get_default_device(), host[4] = {0};
  int* pool = omp_target_alloc(3 * sizeof host, dev);
  for (int slot = 0; slot < 3 && !bad; slot++) {
    want("associate", omp_target_associate_ptr(host, pool, sizeof host, slot * sizeof host, dev),
         0);
    host[2] = slot + 1;
#pragma omp target update to(host)
    host[2] = -1;
#pragma omp target map(tofrom : host)
    host[2] *= 10;
#pragma omp target exit data map(delete : host)
    want("host value without an update", host[2], -1);
    want("present after delete", !!omp_target_is_present(host, dev), 1);
    int inside = 0;
    omp_target_memcpy(&inside, pool, sizeof inside, 0, slot * sizeof host + 2 * sizeof inside,
                      omp_get_initial_device(), dev);
    want("value in the pool", inside, 10 * (slot + 1));
    want("disassociate", omp_target_disassociate_ptr(host, dev), 0);
    want("present after disassociate", !!omp_target_is_present(host, dev), 0);
  }
  omp_target_free(pool, dev);
  return bad;
}
