/* From LLVM 20, OpenMP's device library defines this symbol weakly. With -DC_LIBRARY it is strong,
   as in LLVM's C library for GPUs. */
#include "check.h"

#pragma omp declare target
#ifndef C_LIBRARY
__attribute__((weak))
#endif
long __llvm_rpc_client[2] = {7, 0};
#pragma omp end declare target

int main(void) {
  long seen = 0;
#pragma omp target map(from : seen)
  seen = __llvm_rpc_client[0];
  want("the client's first word", seen, 7);
  return bad;
}
