/* OpenACC 3.3, 2.6.2: a scalar in a parallel region is firstprivate, so no queued copy may write it
   on the host. GCC copies it both ways if it is declared inside `acc data`. */
#include "check.h"

enum { ROWS = 8, COLUMNS = 1000, MOST_TURNS = 1000 };
static int grid[ROWS][COLUMNS];

static void fill_rows(void) {
  int turns = 0;
#pragma acc data copy(grid)
  {
    for (int row = 0; row < ROWS && turns < MOST_TURNS; row++, turns++) {
#pragma acc parallel loop async(1)
      for (int column = 0; column < COLUMNS; column++) grid[row][column] += row + 1;
    }
#pragma acc wait
  }
  want("turns of the host's loop", turns, ROWS);
  for (int row = 0; row < ROWS; row++) want("row", grid[row][0], row + 1);
}

/* A scalar that some regions change goes from each to the next, and comes back. */
static void add_even_rows(void) {
  long sum = 100, copies[ROWS];
#pragma acc data copyin(grid) copyout(copies)
  {
    for (int row = 0; row < ROWS; row++) {
#pragma acc serial copy(sum) async(1)
      if (row % 2 == 0) sum += grid[row][0];
#pragma acc serial copyin(row, sum) async(1)
      copies[row] = 1000L * row + sum;
    }
#pragma acc wait
  }
  long expected = 100;
  for (int row = 0; row < ROWS; row++) {
    if (row % 2 == 0) expected += row + 1;
    want("what a later region read", copies[row], 1000L * row + expected);
  }
  want("sum", sum, expected);
}

static void store_the_same_value(void) {
  int found = 0;
#pragma acc serial copyin(grid) copy(found) async(2)
  found = grid[0][0] < 0;
#pragma acc wait(2)
  want("scalar that a region wrote but did not change", found, 0);
}

int main(void) {
  fill_rows();
  add_even_rows();
  store_the_same_value();
  return bad;
}
