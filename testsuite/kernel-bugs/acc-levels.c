/* Gangs, workers and vector lanes, and queues. */
#include "cases.h"

enum { N = 256 };

/* All lanes load one word and store one value, in one instruction each. */
static int lanes_in_lock_step(int mended) {
  int counts[32] = {0};
#pragma acc parallel loop vector num_gangs(1) copy(counts)
  /* lanes_in_lock_step: data-race \(gang 0, vector lane [0-9]+\) */
  for (int i = 0; i < 32; i++) counts[i * mended] += 1;
  return counts[0] == 1;
}

static int workers(int mended) {
  int last[4];
#pragma acc parallel loop worker num_gangs(1) num_workers(4) copyout(last)
  /* workers: data-race \(gang 0, worker [0-3]\) */
  for (int i = 0; i < 4; i++) last[i * mended] = i;
  return last[3] == 3;
}

/* Gang loops have no barrier at their end. */
static int two_gang_loops(int mended) {
  static int in[N], out[N];
  int flip = mended ? 0 : N - 1;
#pragma acc parallel num_gangs(4) copy(in, out)
  {
#pragma acc loop gang
    for (int i = 0; i < N; i++) in[i] = i;
#pragma acc loop gang
    /* two_gang_loops: data-race 'in\[[0-9]+\]' */
    for (int i = 0; i < N; i++) out[i] = in[i ^ flip];
  }
  return out[5] == 5;
}

static int private_to_the_gang(int mended) {
  static int out[4][N];
  int scratch[N];
#pragma acc parallel loop gang copyout(out) private(scratch)
  for (int row = 0; row < 4; row++) {
#pragma acc loop vector
    /* private_to_the_gang: data-race threads share.*`private\( */
    for (int i = 0; i < N; i++) scratch[i * mended] = i;
#pragma acc loop vector
    for (int i = 0; i < N; i++) out[row][i] = scratch[N - 1 - i];
  }
  return out[3][0] == N - 1;
}

/* Vector and worker loops do have one.
   loops_in_turn: silent */
static int loops_in_turn(void) {
  static int rows[8][N], ends[8];
#pragma acc parallel loop gang num_workers(4) copy(rows, ends)
  for (int row = 0; row < 8; row++) {
#pragma acc loop vector
    for (int i = 0; i < N; i++) rows[row][i] = i;
    ends[row] = rows[row][N - 1];
#pragma acc loop vector
    for (int i = 0; i < N; i++) rows[row][N - 1 - i] += ends[row];
#pragma acc loop worker vector
    for (int i = 0; i < N; i++) rows[row][i] += 1;
    ends[row] = rows[row][N - 2];
  }
  return ends[7] == 2 * N - 2;
}

/* long_vectors: silent */
static int long_vectors(void) {
  static int rows[8][N], ends[8];
#pragma acc parallel loop gang worker num_workers(2) vector_length(128) copy(rows, ends)
  for (int row = 0; row < 8; row++) {
#pragma acc loop vector
    for (int i = 0; i < N; i++) rows[row][i] = i;
    ends[row] = rows[row][N - 1];
  }
  return ends[7] == N - 1;
}

static int two_queues(int mended) {
  static int in[N], out[N];
  const int queue = mended ? 1 : 2;
#pragma acc data create(in) copyout(out)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++) in[i] = i;
#pragma acc parallel loop async(queue)
    /* two_queues: missing-wait `acc wait\(1\) async\(2\)` */
    for (int i = 0; i < N; i++) out[i] = in[i];
#pragma acc wait
  }
  return out[5] == 5;
}

int main(int argc, char** argv) {
  CASE(lanes_in_lock_step);
  CASE(workers);
  CASE(two_gang_loops);
  CASE(private_to_the_gang);
  RIGHT_CASE(loops_in_turn);
  RIGHT_CASE(long_vectors);
  CASE(two_queues);
  return 2;
}
