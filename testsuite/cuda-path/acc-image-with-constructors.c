/* Registers an image as GCC 15 does, with kernels that run its constructors and destructors. With
   the argument `openmp` they are those that take a soft stack. */
#include <openacc.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

#define HEAD                                                                               \
  ".version 7.0\n.target sm_52\n.address_size 64\n"                                        \
  ".extern .func (.param .u32 %status) vprintf(.param .u64 %format, .param .u64 %list);\n" \
  ".visible .global .align 4 .u32 value[1] = {1};\n"                                       \
  ".global .align 1 .u8 farewell[5] = {98, 121, 101, 10, 0};\n"
#define CONSTRUCT                                                                                  \
  " .reg .u32 %v; ld.global.u32 %v, [value]; add.u32 %v, %v, 41; st.global.u32 [value], %v; ret; " \
  "}\n"
#define DESTRUCT                                                      \
  " .reg .u64 %text; cvta.global.u64 %text, farewell;\n"              \
  " { .param .u32 %status; .param .u64 %format; .param .u64 %list;\n" \
  "   st.param.u64 [%format], %text; st.param.u64 [%list], 0;\n"      \
  "   call (%status), vprintf, (%format, %list); }\n ret; }\n"
/* Touches both ends of the stack, which grows down. */
#define WITH_STACK                                                         \
  "__mgomp(.param .u64 %top) { .reg .u64 %sp; ld.param.u64 %sp, [%top];\n" \
  " st.u64 [%sp+-8], %sp; st.u64 [%sp+-131072], %sp;\n"

static const char for_openacc[] = HEAD ".visible .entry __do_global_ctors__entry {" CONSTRUCT
                                       ".visible .entry __do_global_dtors__entry {" DESTRUCT;
static const char for_openmp[] =
    HEAD ".visible .entry __do_global_ctors__entry" WITH_STACK CONSTRUCT
         ".visible .entry __do_global_dtors__entry" WITH_STACK DESTRUCT;

static int value = 1;
static const uintptr_t variables[] = {(uintptr_t)&value, sizeof value};
static const struct {
  const void* functions[2];
  const void* variables[2];
  const void* indirect_functions[2];
} host_table = {.variables = {variables, variables + 2}};
static const char* const variable_names[] = {"value"};
static struct {
  const char* text;
  size_t size;
} object = {for_openacc, sizeof for_openacc};
static const struct {
  uintptr_t requirements;
  const void* objects;
  unsigned object_count;
  const char* const* variable_names;
  unsigned variable_count;
  const void* kernels;
  unsigned kernel_count, indirect_count;
} image = {0, &object, 1, variable_names, 1, NULL, 0, 0};

enum { VERSION = 0x30001, NVPTX = 5 };
void GOMP_offload_register_ver(unsigned, const void*, int, const void*);
void GOMP_offload_unregister_ver(unsigned, const void*, int, const void*);

__attribute__((destructor)) static void unregister(void) {
  GOMP_offload_unregister_ver(VERSION, &host_table, NVPTX, &image);
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "openmp") == 0)
    object.text = for_openmp, object.size = sizeof for_openmp;
  GOMP_offload_register_ver(VERSION, &host_table, NVPTX, &image);
  acc_update_self(&value, sizeof value);
  printf("value %d\n", value);
  fflush(stdout);
  return 0;
}
