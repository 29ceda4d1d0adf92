/* Jobs whose cost should grow no faster than their size.
   usage: scale sweep|shuffle|updates COUNT */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "directives.h"

enum { TILE = 1024, SWEEPS = 4, WINDOW = 16384 };

static void add_one(double* tile) {
  LOOP(PRESENT(tile [0:TILE]))
  for (int i = 0; i < 1; i++) tile[i] += 1;
}

/* Tiles of 8 KiB, in order; or at random with the first one in between, which leaves no cycle. */
static int visit_tiles(long count, int at_random) {
  double* all = calloc(count * TILE, sizeof *all);
  for (double* tile = all; tile < all + count * TILE; tile += TILE) {
    ENTER(tile [0:TILE])
  }
  for (long step = 0; step < SWEEPS * count; step++) {
    add_one(all + TILE * (at_random ? step % 2 * random() % count : step % count));
  }
  double visits = 0;
  for (double* tile = all; tile < all + count * TILE; tile += TILE) {
    LEAVE(tile [0:TILE])
    visits += tile[0];
  }
  free(all);
  return visits == (double)(SWEEPS * count);
}

/* A window that slides by a byte. Its length is fixed, or the copies themselves would be quadratic.
 */
static int update_overlapping_sections(long count) {
  const long bytes = count + WINDOW;
  char* history = malloc(bytes);
  memset(history, 1, bytes);
  ENTER(history [0:bytes])
  memset(history, 0, bytes);
  for (long step = 1; step <= count; step++) {
    PULL(history [step:WINDOW])
  }
  DELETE(history [0:bytes])
  const int ok = memchr(history + 1, 0, bytes - 1) == NULL;
  free(history);
  return ok;
}

int main(int argc, char** argv) {
  const long count = argc == 3 ? atol(argv[2]) : 0;
  if (count > 0 && strcmp(argv[1], "sweep") == 0) return !visit_tiles(count, 0);
  if (count > 0 && strcmp(argv[1], "shuffle") == 0) return !visit_tiles(count, 1);
  if (count > 0 && strcmp(argv[1], "updates") == 0) return !update_overlapping_sections(count);
  fputs("usage: scale sweep|shuffle|updates COUNT\n", stderr);
  return 2;
}
