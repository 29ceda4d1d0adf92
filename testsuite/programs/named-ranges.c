/* Names its ranges, and leaves two arrays mapped. An argument names a mistake to end with. As C++,
   it names one by a scope. */
#include <ferry/ferry.h>
#include <string.h>

#include "check.h"
#include "directives.h"

enum { N = 1000 };
static double field[N], other[2 * N];

static void advance(void) {
#ifdef __cplusplus
  const ferry::ScopedRange range("advance");
#else
  ferry_range_push("advance");
#endif
  LOOP(PRESENT(field) QUEUED(field))
  for (int i = 0; i < N; i++) field[i]++;
#ifndef __cplusplus
  ferry_range_pop();
#endif
}

int main(int argc, char** argv) {
  const char* mistake = argc > 1 ? argv[1] : "";
  /* smaller */
  ENTER(field)
  /* larger */
  ENTER(other)
  for (int step = 0; step < 3; step++) {
    char name[] = "step";
    ferry_range_push(name);
    name[0] = '\0';
    advance();
    advance();
    WAIT
    PULL(field)
    ferry_range_pop();
  }
  CHECK(field[1] == 6);

  if (!strcmp(mistake, "pop")) ferry_range_pop();
  if (!strcmp(mistake, "null")) ferry_range_push(NULL);
  ferry_range_push("left \"open\"\n");
  if (!strcmp(mistake, "fault")) {
    int* volatile nowhere = NULL;
    LOOP()
    for (int i = 0; i < 1; i++) nowhere[i] = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
  }
  return 0;
}
