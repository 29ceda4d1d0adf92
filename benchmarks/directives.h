/* Directives that are OpenACC or OpenMP, as the program is built. */
#pragma once

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENACC
#define ENTER(...) PRAGMA(acc enter data copyin(__VA_ARGS__))
#define CREATE(...) PRAGMA(acc enter data create(__VA_ARGS__))
#define LEAVE(...) PRAGMA(acc exit data copyout(__VA_ARGS__))
#define DELETE(...) PRAGMA(acc exit data delete (__VA_ARGS__))
#define PUSH(...) PRAGMA(acc update device(__VA_ARGS__))
#define PULL(...) PRAGMA(acc update self(__VA_ARGS__))
#define PRESENT(...) present(__VA_ARGS__)
#define IN(...) copyin(__VA_ARGS__)
#define OUT(...) copyout(__VA_ARGS__)
#define BOTH(...) copy(__VA_ARGS__)
#define QUEUED(token) async(1)
#define WAIT PRAGMA(acc wait)
#define LOOP(...) PRAGMA(acc parallel loop __VA_ARGS__)
#else
#define ENTER(...) PRAGMA(omp target enter data map(to : __VA_ARGS__))
#define CREATE(...) PRAGMA(omp target enter data map(alloc : __VA_ARGS__))
#define LEAVE(...) PRAGMA(omp target exit data map(from : __VA_ARGS__))
#define DELETE(...) PRAGMA(omp target exit data map(release : __VA_ARGS__))
#define PUSH(...) PRAGMA(omp target update to(__VA_ARGS__))
#define PULL(...) PRAGMA(omp target update from(__VA_ARGS__))
#define PRESENT(...) map(alloc : __VA_ARGS__)
#define IN(...) map(to : __VA_ARGS__)
#define OUT(...) map(from : __VA_ARGS__)
#define BOTH(...) map(tofrom : __VA_ARGS__)
#define QUEUED(token) nowait depend(inout : token)
#define WAIT PRAGMA(omp taskwait)
#define LOOP(...) PRAGMA(omp target teams distribute parallel for simd __VA_ARGS__)
#endif
