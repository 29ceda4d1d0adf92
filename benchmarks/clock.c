/* For the Fortran workload. */
#include "clock.h"

double workloads_now(void) { return now(); }
