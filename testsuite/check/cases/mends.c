/* Mistakes whose mends a test follows, by defining MEND. MISTAKE chooses one. */
#include <stdlib.h>

#include "directives.h"

#ifndef MEND
#define MEND
#endif
#define EXPANDED(...) PRAGMA(__VA_ARGS__)

struct Cell {
  int before, value;
};

int main(void) {
  struct Cell* cells = calloc(8, sizeof *cells);
#if MISTAKE == 1
  /* The data is mapped, but the pointers have no clause. */
  char* marks = calloc(8, 1);
  ENTER(cells [0:8], marks [0:8])
  EXPANDED(acc parallel loop num_gangs(1) MEND)
  for (int i = 0; i < 8; i++) {
    cells[i].value = i;
    marks[i] = 1;
  }
  LEAVE(cells [0:8], marks [0:8])
  free(marks);
#elif MISTAKE == 2
  /* Nothing maps it. */
  EXPANDED(acc parallel loop MEND)
  for (int i = 0; i < 8; i++) cells[i].value = i;
#elif MISTAKE == 3
  /* Its struct is mapped after it, so the member is not attached. */
  struct {
    struct Cell* p;
  } s = {cells};
  const int n = 8;
  ENTER(cells [0:n])
  ENTER(s)
  EXPANDED(acc parallel loop MEND)
  for (int i = 0; i < n; i++) s.p[i].value = i;
  DELETE(s)
  LEAVE(cells [0:n])
#else
  /* A part is mapped, and not updated. */
  ENTER(cells [2:6])
  LOOP(PRESENT(cells [2:6]))
  for (int i = 2; i < 8; i++) cells[i].value = i;
  EXPANDED(MEND)
  if (cells[7].value != 7) cells[0].value = 1;
  DELETE(cells [2:6])
#endif
  const int last = cells[7].value;
  free(cells);
  return last != 7;
}
