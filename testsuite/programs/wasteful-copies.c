/* Wastes copies in the way that its argument names. A comment marks the line to blame. */
#include <string.h>

#include "check.h"
#include "directives.h"

enum { N = 1 << 17, STEPS = 300 };
static double field[N];

static void advance(void) {
  LOOP(PRESENT(field))
  for (int i = 0; i < 8; i++) field[i]++;
}

static void step(const char* waste) {
  if (!strcmp(waste, "round_trip")) {
    advance();
    PULL(field)
    /* round_trip */
    PUSH(field)
  } else if (!strcmp(waste, "unchanged_download")) {
    /* unchanged_download */
    PULL(field)
  } else if (!strcmp(waste, "unused_upload")) {
    field[0]++;
    /* unused_upload */
    PUSH(field)
  } else if (!strcmp(waste, "mapped_in_a_loop")) {
    static double input[N];
    input[0]++;
    /* mapped_in_a_loop */
    LOOP(IN(input) PRESENT(field))
    for (int i = 0; i < 8; i++) field[i] += input[i];
  } else {
    /* Both sides change the data, so every copy is needed. */
    advance();
    PULL(field)
    field[9]++;
    PUSH(field)
  }
}

int main(int argc, char** argv) {
  CHECK(argc >= 2);
  /* A second argument leaves the first and last copy out. They are wasted too, and one that the
     machine stalls in would earn advice of its own. */
  if (argc > 2 && strcmp(argv[1], "left_mapped") != 0) {
    CREATE(field)
    for (int i = 0; i < STEPS; i++) step(argv[1]);
    DELETE(field)
    return 0;
  }
  /* left_mapped */
  ENTER(field)
  for (int i = 0; i < STEPS; i++) step(argv[1]);
  if (!strcmp(argv[1], "left_mapped")) return 0;
  LEAVE(field)
  return 0;
}
