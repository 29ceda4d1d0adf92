/* Calls the CUDA driver, which is opened at run time so that a program builds where there is none.
   DRIVER ends the program on an error, and TRY_DRIVER gives the result. */
#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* cuda.h gives some functions the name of a later version. */
#define NAME_OF(function) #function
#define TRY_DRIVER(function, ...)                                          \
  __extension__({                                                          \
    static __typeof__(function)* call;                                     \
    if (!call) call = (__typeof__(call))find_in_driver(NAME_OF(function)); \
    call(__VA_ARGS__);                                                     \
  })
#define DRIVER(function, ...) check_driver(TRY_DRIVER(function, __VA_ARGS__), #function)

static void check_driver(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  fprintf(stderr, "%s failed with CUDA error %d\n", call, result);
  exit(1);
}

static void* find_in_driver(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = driver ? dlsym(driver, name) : NULL;
  if (function) return function;
  fprintf(stderr, "cannot call %s: %s\n", name, dlerror());
  exit(1);
}
