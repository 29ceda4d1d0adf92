/* A program here holds several cases, and its arguments choose one: `NAME`, or `NAME mended`. A
   case returns whether its answer is right. run-cases explains the marks. */
#pragma once

#include <string.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENACC
#define LOOP(...) PRAGMA(acc parallel loop __VA_ARGS__)
#define TEAMS(...) PRAGMA(acc parallel loop gang __VA_ARGS__)
#define THREADS(...) PRAGMA(acc loop vector __VA_ARGS__)
#define ATOMIC(...) PRAGMA(acc atomic __VA_ARGS__)
#define IN(...) copyin(__VA_ARGS__)
#define OUT(...) copyout(__VA_ARGS__)
#define BOTH(...) copy(__VA_ARGS__)
#define NEW(...) create(__VA_ARGS__)
#define ENTER(...) PRAGMA(acc enter data __VA_ARGS__)
#define LEAVE(...) PRAGMA(acc exit data delete (__VA_ARGS__))
#define ON_DEVICE(...) deviceptr(__VA_ARGS__)
#else
#define LOOP(...) PRAGMA(omp target teams distribute parallel for simd __VA_ARGS__)
#define TEAMS(...) PRAGMA(omp target teams distribute __VA_ARGS__)
#define THREADS(...) PRAGMA(omp parallel for __VA_ARGS__)
#define ATOMIC(...) PRAGMA(omp atomic __VA_ARGS__)
#define IN(...) map(to : __VA_ARGS__)
#define OUT(...) map(from : __VA_ARGS__)
#define BOTH(...) map(tofrom : __VA_ARGS__)
#define NEW(...) map(alloc : __VA_ARGS__)
#define ENTER(...) PRAGMA(omp target enter data __VA_ARGS__)
#define LEAVE(...) PRAGMA(omp target exit data map(delete : __VA_ARGS__))
#define ON_DEVICE(...) is_device_ptr(__VA_ARGS__)
#endif

#define CASE(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) return !name(argc > 2)
/* One that has nothing to mend. */
#define RIGHT_CASE(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) return !name()
