/* A word that the host and a running kernel both see, to find out whether they overlap. */
#ifndef FLAG_H
#define FLAG_H

#include <dlfcn.h>
#include <stdint.h>

#include "check.h"

/* Call it after a first construct. It returns a number, so that no compiler maps it. */
static inline uintptr_t make_flag(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *flag = NULL;
  if (!driver) return (uintptr_t)calloc(1, sizeof(int));
  CHECK(((int (*)(void**, size_t, unsigned))dlsym(driver, "cuMemHostAlloc"))(&flag, sizeof(int),
                                                                             0) == 0);
  *(int*)flag = 0;
  return (uintptr_t)flag;
}

#define FLAG(address) (*(volatile int*)(address))

#endif
