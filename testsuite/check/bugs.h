/* Each program here has one mapping bug, and any argument mends it. A comment marks the line to be
   reported and the kind, and perhaps the lines that the finding must name besides. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "directives.h"

#ifdef _OPENACC
#include <openacc.h>
#define DEVICE_POINTER(pointer) acc_deviceptr(pointer)
#define DECLARED(variable) PRAGMA(acc declare copyin(variable))
#define QUEUED_APART async(2)
#define FETCH(variable) acc_update_self(variable, sizeof variable)
#define SEND(variable) acc_update_device(variable, sizeof variable)
#else
#include <omp.h>
void* omp_get_mapped_ptr(const void* pointer, int device);
#define DEVICE_POINTER(pointer) omp_get_mapped_ptr(pointer, 0)
#define DECLARED(variable) PRAGMA(omp declare target(variable))
#define QUEUED_APART nowait
#define FETCH(variable) PULL(variable)
#define SEND(variable) PUSH(variable)
#endif

static int n = 1000;

static inline double* ones(void) {
  double* values = (double*)malloc(n * sizeof *values);
  for (int i = 0; i < n; i++) values[i] = 1;
  return values;
}
