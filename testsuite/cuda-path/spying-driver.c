/* Stands in front of the virtual GPU, and prints the settings that reach it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

enum { CU_JIT_OPTIMIZATION_LEVEL = 7, CU_LIMIT_STACK_SIZE = 0 };

int cuLinkCreate_v2(unsigned count, unsigned* options, void** values, void* state) {
  for (unsigned i = 0; i < count; i++)
    if (options[i] == CU_JIT_OPTIMIZATION_LEVEL) printf("level %zu\n", (size_t)values[i]);
  __typeof__(&cuLinkCreate_v2) next = dlsym(RTLD_NEXT, __func__);
  return next(count, options, values, state);
}

int cuCtxSetLimit(unsigned limit, size_t value) {
  if (limit == CU_LIMIT_STACK_SIZE) printf("stack %zu\n", value);
  __typeof__(&cuCtxSetLimit) next = dlsym(RTLD_NEXT, __func__);
  return next(limit, value);
}
