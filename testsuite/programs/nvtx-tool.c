/* Stands in for Nsight: NVTX loads it, and it prints each range. */
#include <stddef.h>
#include <stdio.h>

typedef void (*Function)(void);
struct Callbacks {
  size_t size;
  int (*get_table)(int module, Function*** table, unsigned* size);
};
enum { CALLBACKS = 1, CORE = 1, RANGE_PUSH_A = 9, RANGE_POP = 11 };

static int push(const char* message) { return printf("push %s\n", message); }
static int pop(void) { return puts("pop"); }

int InitializeInjectionNvtx2(const void* (*get_exports)(unsigned id)) {
  const struct Callbacks* callbacks = get_exports(CALLBACKS);
  Function** table = NULL;
  unsigned size = 0;
  if (!callbacks->get_table(CORE, &table, &size)) return 0;
  *table[RANGE_PUSH_A] = (Function)push;
  *table[RANGE_POP] = (Function)pop;
  return 1;
}
