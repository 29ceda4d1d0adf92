/* Mistakes in parallel loops, for OpenACC and OpenMP alike. */
#include <stdlib.h>
#ifdef _OPENACC
#include <openacc.h>
#else
#include <omp.h>
#endif

#include "cases.h"

enum { N = 20000 };

static int missing_atomic(int mended) {
  enum { BINS = 8 };
  int bins[BINS] = {0};
  if (mended) {
    LOOP(BOTH(bins))
    for (int i = 0; i < N; i++) {
      ATOMIC(update)
      bins[i % BINS] += 1;
    }
  } else {
    LOOP(BOTH(bins))
    /* missing_atomic: data-race 'bins\[[0-7]\]'.*mend: make the update `... atomic` */
    for (int i = 0; i < N; i++) bins[i % BINS] += 1;
  }
  return bins[0] == N / BINS;
}

static int missing_private(int mended) {
  static double out[N];
  double scratch[2] = {0};
  volatile int zero = 0;
  int first = zero, again = zero;
  if (mended) {
    TEAMS(OUT(out) private(scratch))
    for (int i = 0; i < N; i++) scratch[first] = i, out[i] = scratch[0] + scratch[again];
  } else {
    TEAMS(OUT(out))
    /* missing_private: data-race 'scratch\[0\]'.*`private\(scratch\)` */
    for (int i = 0; i < N; i++) scratch[first] = i, out[i] = scratch[0] + scratch[again];
  }
  return out[N - 1] == 2 * (N - 1);
}

static int missing_reduction(int mended) {
  static double cells[N];
  double total = 0;
  for (int i = 0; i < N; i++) cells[i] = 1;
  if (mended) {
    LOOP(IN(cells) BOTH(total) reduction(+ : total))
    for (int i = 0; i < N; i++) total += cells[i];
  } else {
    LOOP(IN(cells) BOTH(total))
    /* missing_reduction: data-race 'total'.*`reduction\(\+:total\)` */
    for (int i = 0; i < N; i++) total += cells[i];
  }
  return total == N;
}

static int one_past_the_end(int mended) {
  int n = 1000, mapped = n + mended;
  double* faces = calloc(n + 1, sizeof *faces);
  LOOP(OUT(faces [0:mapped]))
  /* one_past_the_end: outside-section 'faces.*8 (B|bytes) past */
  for (int i = 0; i <= n; i++) faces[i] = i;
  const int is_right = faces[n] == n;
  free(faces);
  return is_right;
}

static int stencil_in_place(int mended) {
  static double now[N], next[N];
  for (int i = 0; i < N; i++) now[i] = i % 2;
  if (mended) {
    LOOP(BOTH(now, next))
    for (int i = 1; i < N - 1; i++) next[i] = (now[i - 1] + now[i + 1]) / 2;
  } else {
    LOOP(BOTH(now))
    /* stencil_in_place: data-race 'now\[[0-9]+\]'.*a second array */
    for (int i = 1; i < N - 1; i++) now[i] = (now[i - 1] + now[i + 1]) / 2;
  }
  return next[N / 2] == 1;
}

static int threads_of_one_team(int mended) {
  enum { ROWS = 16, COLUMNS = 512 };
  static int grid[ROWS][COLUMNS], sums[ROWS];
  for (int i = 0; i < ROWS * COLUMNS; i++) grid[i / COLUMNS][i % COLUMNS] = 1;
  TEAMS(IN(grid) BOTH(sums))
  for (int row = 0; row < ROWS; row++) {
    THREADS()
    for (int column = 0; column < COLUMNS; column++) {
      if (mended) {
        ATOMIC(update)
        sums[row] += grid[row][column];
      } else {
        /* threads_of_one_team: data-race \((gang|team) ([0-9]+), .* while \(\1 \2, */
        sums[row] += grid[row][column];
      }
    }
  }
  return sums[ROWS - 1] == COLUMNS;
}

/* Neighbouring bytes belong to different threads, and just one byte to two of them. */
static int one_byte(int mended) {
  static unsigned char marks[N];
  int stray = mended ? N - 1 : 4321;
  LOOP(BOTH(marks))
  /* one_byte: data-race 'marks\[4321\]' */
  for (int i = 0; i < N; i++) marks[i == N - 1 ? stray : i] = i % 251;
  return marks[4321] == 4321 % 251;
}

/* It is read by all, long before the last iteration writes it. */
static int one_late_write(int mended) {
  static struct Cell {
    float mass;
    short kind;
  } cells[4][N / 4];
  static int out[N];
  int row = mended ? 3 : 2;
  LOOP(BOTH(cells) OUT(out))
  for (int i = 0; i < N; i++) {
    out[i] = cells[2][7 + i / N].kind;
    /* one_late_write: data-race 'cells\[2\]\[7\]\.kind' */
    if (i == N - 1) cells[row][7].kind = 1;
  }
  return out[0] == 0;
}

/* That every thread also counts with an atomic orders nothing. */
static int between_atomics(int mended) {
  static int last[2];
  int count = 0;
  double sum = 0;
  TEAMS(BOTH(count, sum, last))
  for (int i = 0; i < 2; i++) {
    ATOMIC(update)
    count++;
    /* between_atomics: data-race 'last\[0\]' */
    last[i * mended] = i + 1;
    ATOMIC(update)
    sum += 1;
  }
  return count == 2 && sum == 2;
}

static int beside_atomics(int mended) {
  int count[2] = {0};
  LOOP(BOTH(count))
  for (int i = 0; i < N; i++) {
    /* beside_atomics: data-race atomically writes.*make this access `... atomic` too */
    if (i == 0) count[mended] = 0;
    ATOMIC(update)
    count[0]++;
  }
  return count[0] == N;
}

static int equal_writes(int mended) {
  static int found[N];
  LOOP(BOTH(found))
  /* equal_writes: equal-writes 'found\[[0-9]+\]' */
  for (int i = 0; i < N; i++) found[mended ? i : i / 100] = 1;
  return found[0];
}

static int equal_writes_are_read(int mended) {
  static int table[2], out[N];
  LOOP(BOTH(table) OUT(out))
  /* equal_writes_are_read: data-race 'table\[0\]' */
  for (int i = 0; i < N; i++) out[i] = table[i / N], (mended ? out + i : table)[0] = 0;
  return out[0] == 0;
}

static int own_allocation(int mended) {
#ifdef _OPENACC
  long* slots = acc_malloc(N * sizeof *slots);
#else
  long* slots = omp_target_alloc(N * sizeof *slots, omp_get_default_device());
#endif
  int share = mended ? 1 : 2;
  LOOP(ON_DEVICE(slots))
  /* own_allocation: data-race 'slots\[[0-9]+\]'|of what .*loops.c:[0-9]+ allocated */
  for (int i = 0; i < N; i++) slots[i / share] = i;
  return 1;
}

int declared[4];
#ifdef _OPENACC
#pragma acc declare create(declared)
#else
#pragma omp declare target(declared)
#endif

static int declared_variable(int mended) {
  TEAMS()
  /* declared_variable: data-race 'declared\[3\]' */
  for (int i = 0; i < 4; i++) declared[3 - i * mended] = i;
  return 1;
}

static int never_written(int mended) {
  static double in[N], out[N];
  if (mended) {
    ENTER(IN(in))
  } else {
    ENTER(NEW(in))
  }
  LOOP(OUT(out))
  /* never_written: unwritten-read 'in.* on the device */
  for (int i = 0; i < N; i++) out[i] = 2 * in[i];
  LEAVE(in)
  return out[5] == 0;
}

static int shallow_copy(int mended) {
  struct Vector {
    int size;
    double* values;
  } vector = {100, calloc(100, sizeof(double))};
  ENTER(IN(vector))
  if (mended) {
    ENTER(IN(vector.values [0:100]))
  }
  struct Vector* copy = &vector;
  LOOP(IN(copy [0:1]))
  /* shallow_copy: host-memory-in-kernel allocated at */
  for (int i = 0; i < 100; i++) copy->values[i] = i;
  if (mended) {
    LEAVE(vector.values [0:100])
  }
  LEAVE(vector)
  free(vector.values);
  return 1;
}

/* last_one_adds_up: silent */
static int last_one_adds_up(void) {
  enum { PARTS = 200 };
  static int parts[PARTS];
  int done = 0, total = 0;
  TEAMS(BOTH(parts, done, total))
  for (int i = 0; i < PARTS; i++) {
    int before;
    parts[i] = 1;
    ATOMIC(capture)
    before = done++;
    for (int part = 0; before == PARTS - 1 && part < PARTS; part++) total += parts[part];
  }
  return total == PARTS;
}

/* Atomics on single bytes work on whole words, whose other bytes are written plainly.
   narrow_atomics: silent */
static int narrow_atomics(void) {
  static unsigned char bytes[2 * 61 + 1];
  LOOP(BOTH(bytes))
  for (int i = 0; i < 2 * 61; i++) {
    if (i < 61) bytes[2 * i + 1] = i;
    ATOMIC(update)
    bytes[i % 62 * 2] += 1;
  }
  return bytes[0] == 2 && bytes[121] == 60;
}

/* all_sorts_of_reduction: silent */
static int all_sorts_of_reduction(void) {
  double sum = 0;
  float most = 0;
  int all = 1;
  short count = 0;
  LOOP(reduction(+ : sum, count) reduction(max : most) reduction(&& : all))
  for (int i = 0; i < N; i++) sum += 1, count += 1, most = most > i ? most : i, all = all && i >= 0;
  return sum == N && count == N && most == N - 1 && all;
}

/* The first kernel's write is the second one's to read.
   two_kernels: silent */
static int two_kernels(void) {
  static int one[N], other[N];
  ENTER(NEW(one))
  LOOP()
  for (int i = 0; i < N; i++) one[i] = i;
  LOOP(OUT(other))
  for (int i = 0; i < N; i++) other[i] = one[N - 1 - i];
  LEAVE(one)
  return other[0] == N - 1;
}

/* Between its two halves lie more events than the shadow keeps at a time. */
static int far_apart(int mended) {
  static int ends[2], rows[2][32];
  TEAMS(BOTH(ends, rows))
  for (int team = 0; team < 2; team++) {
    if (team == 0) ends[0] = 1;
    for (int step = 0; step < 40000; step++) {
      rows[team][step % 16] += 1;
      ATOMIC(update)
      rows[team][31] += 1;
    }
    /* far_apart: data-race 'ends\[0\]' */
    if (team == 1) ends[mended] = 2;
  }
  return rows[1][31] == 40000;
}

int main(int argc, char** argv) {
  CASE(missing_atomic);
  CASE(missing_private);
  CASE(missing_reduction);
  CASE(one_past_the_end);
  CASE(stencil_in_place);
  CASE(threads_of_one_team);
  CASE(one_byte);
  CASE(one_late_write);
  CASE(between_atomics);
  CASE(beside_atomics);
  CASE(equal_writes);
  CASE(equal_writes_are_read);
  CASE(own_allocation);
  CASE(declared_variable);
  CASE(never_written);
  CASE(shallow_copy);
  RIGHT_CASE(last_one_adds_up);
  RIGHT_CASE(narrow_atomics);
  RIGHT_CASE(all_sorts_of_reduction);
  RIGHT_CASE(two_kernels);
  CASE(far_apart);
  return 2;
}
