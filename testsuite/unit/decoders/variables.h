/* What the compiled directives share. Each function names its variables, so that the test can
   describe addresses by them. */
#ifndef VARIABLES_H
#define VARIABLES_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
void name_variable(const char* name, const void* address, size_t bytes);
#ifdef __cplusplus
}
#endif

#define NAME(variable) name_variable(#variable, &(variable), sizeof(variable))

struct Record {
  int first[2];
  int middle[2];
  int last[2];
  int* data;
};

#endif
