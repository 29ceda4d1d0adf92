/* The queues write different halves. GCC 12 maps the pointer itself both ways in each region. */
#include <openacc.h>

int main(void) {
  int *halves = acc_malloc(2 * sizeof *halves), result[2];
#pragma acc data deviceptr(halves)
  {
#pragma acc serial async(1)
    halves[0] = 1;
#pragma acc serial async(2)
    halves[1] = 2;
#pragma acc wait
  }
  acc_memcpy_from_device(result, halves, sizeof result);
  acc_free(halves);
  return result[0] != 1 || result[1] != 2;
}
