/* OpenMP 5.2, omp_get_mapped_ptr: gives the pointer itself for the host device, the matching
   device address for mapped storage, and a null pointer otherwise. */
#include <omp.h>

#include "check.h"

int main(void) {
  int data[6] = {0, 1, 2, 3, 4, 5}, fetched = 0;
  int dev = omp_get_default_device(), host = omp_get_initial_device();
  want("host device gives the pointer itself", omp_get_mapped_ptr(data, host) == data, 1);
  want("unmapped storage gives null", omp_get_mapped_ptr(data, dev) == NULL, 1);
#pragma omp target data map(to : data[2 : 4])
  {
    data[4] = -1;
    want("storage before the section gives null", omp_get_mapped_ptr(data, dev) == NULL, 1);
    omp_target_memcpy(&fetched, omp_get_mapped_ptr(&data[4], dev), sizeof fetched, 0, 0, host, dev);
    want("value at an interior address", fetched, 4);
  }
  return bad;
}
