/* Jobs whose cost should grow no faster than their size.
   usage: scale JOB COUNT */
#include <openacc.h>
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

enum Order { ASCENDING, DESCENDING, RANDOM };

/* Enters, looks up and removes a mapping for each word. */
static int map_words(long count, enum Order order) {
  long* words = calloc(count, sizeof *words);
  long* turns = calloc(count, sizeof *turns);
  for (long i = 0; i < count; i++) {
    const long other = order == RANDOM ? random() % (i + 1) : i;
    turns[i] = turns[other];
    turns[other] = order == DESCENDING ? count - 1 - i : i;
  }
  int ok = 1;
  for (long i = 0; i < count; i++) acc_create(words + turns[i], sizeof *words);
  for (long i = 0; i < count; i++) ok &= acc_is_present(words + turns[i], sizeof *words) != 0;
  for (long i = 0; i < count; i++) acc_delete(words + turns[i], sizeof *words);
  ok &= !acc_is_present(words, sizeof *words);
  free(turns);
  free(words);
  return ok;
}

/* Among that many mappings, as many calls of each routine that looks up a device address. */
static int look_up_device_addresses(long count) {
  long* words = calloc(count, sizeof *words);
  for (long i = 0; i < count; i++) acc_create(words + i, sizeof *words);
  int ok = 1;
  for (long i = 0; i < count; i++) {
    long* word = words + random() % count;
    ok &= acc_hostptr(acc_deviceptr(word)) == word;
    long spare = 0;
    void* block = acc_malloc(sizeof spare);
    acc_map_data(&spare, block, sizeof spare);
    acc_unmap_data(&spare);
    acc_free(block);
  }
  for (long i = 0; i < count; i++) acc_delete(words + i, sizeof *words);
  free(words);
  return ok;
}

int main(int argc, char** argv) {
  const long count = argc == 3 ? atol(argv[2]) : 0;
  if (count > 0 && strcmp(argv[1], "sweep") == 0) return !visit_tiles(count, 0);
  if (count > 0 && strcmp(argv[1], "shuffle") == 0) return !visit_tiles(count, 1);
  if (count > 0 && strcmp(argv[1], "updates") == 0) return !update_overlapping_sections(count);
  if (count > 0 && strcmp(argv[1], "ascending") == 0) return !map_words(count, ASCENDING);
  if (count > 0 && strcmp(argv[1], "descending") == 0) return !map_words(count, DESCENDING);
  if (count > 0 && strcmp(argv[1], "random") == 0) return !map_words(count, RANDOM);
  if (count > 0 && strcmp(argv[1], "addresses") == 0) return !look_up_device_addresses(count);
  fputs("usage: scale sweep|shuffle|updates|ascending|descending|random|addresses COUNT\n", stderr);
  return 2;
}
