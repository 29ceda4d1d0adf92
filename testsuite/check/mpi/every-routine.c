/* For 3 ranks. The checker must take each call to read and write just the cells that it does.

   A first round finds those out from MPI itself: each cell holds a bit of its own, so the results
   tell where they came from. In the second round every cell that is not sent is stale, so a read
   too many is reported, and so is the use of a cell that was written or left alone unnoticed.

   With the argument `first` or `last`, that one of the cells to be sent is stale as well. The
   program prints the lines that must then be reported. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "directives.h"

enum { ranks = 3, half = 10, cell_count = 2 * half };
#define CELL MPI_UINT64_T
#define WORLD MPI_COMM_WORLD

static uint64_t cells[cell_count], results[cell_count];
static uint64_t *const out = cells, *const in = cells + half;
static int rank, next, previous;
static const char* spoilt;
static MPI_Request request;
/* Cells that a call takes although no result shows them, from `out` on. */
static int unseen_cells;

static uint64_t bit_of(int cell) { return (uint64_t)1 << (rank * cell_count + cell); }
static int is_written(int cell) { return results[cell] != bit_of(cell); }

static void make_stale(int cell) {
  LOOP(PRESENT(cells))
  for (int i = cell; i <= cell; i++) cells[i] = 0;
}

static void prepare_second_round(int line) {
  uint64_t sent = 0;
  int chosen = -1;
  memcpy(results, cells, sizeof cells);
  for (int i = 0; i < cell_count; i++)
    sent |= (is_written(i) ? results[i] : 0) | (i < unseen_cells ? bit_of(i) : 0);
  MPI_Allreduce(MPI_IN_PLACE, &sent, 1, CELL, MPI_BOR, WORLD);
  /* A cell that is only written gets the value that it has, so that the value tells nothing. */
  for (int i = 0; i < cell_count; i++) cells[i] = sent & bit_of(i) ? bit_of(i) : results[i];
  ENTER(cells)
  for (int i = 0; i < cell_count; i++) {
    if (!(sent & bit_of(i))) {
      make_stale(i);
    } else if (spoilt && (chosen < 0 || spoilt[0] == 'l')) {
      chosen = i;
    }
  }
  if (chosen < 0) return;
  make_stale(chosen);
  printf("%d %d\n", rank, line);
}

static void use_results(int line) {
  for (int i = 0; i < cell_count; i++) {
    uint64_t value = 0;
    if (is_written(i)) {
      if (cells[i] != results[i]) MPI_Abort(WORLD, line);
      continue;
    }
    LOOP(PRESENT(cells) reduction(| : value))
    for (int k = i; k <= i; k++) value |= cells[k];
  }
  PUSH(cells)
  DELETE(cells)
}

static int next_round(int line) {
  static int round;
  if (round == 0) {
    for (int i = 0; i < cell_count; i++) cells[i] = bit_of(i);
  }
  if (round == 1) prepare_second_round(line);
  if (round == 2) use_results(line);
  round = (round + 1) % 3;
  return round != 0;
}

static void finish_persistent(void) {
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

#define TRY(...)                 \
  while (next_round(__LINE__)) { \
    __VA_ARGS__;                 \
  }
#define TRY_REQUEST(name, ...) \
  TRY(name(__VA_ARGS__, &request), MPI_Wait(&request, MPI_STATUS_IGNORE))
#if MPI_VERSION >= 4
#define PERSISTENT(name) MPI_##name##_init
#else
#define PERSISTENT(name) MPIX_##name##_init
#endif
/* A line is reported once, so a stale cell is tried with the first form only. */
#define TRY_COLLECTIVE(name, nonblocking, ...)                                       \
  TRY(MPI_##name(__VA_ARGS__))                                                       \
  if (!spoilt) {                                                                     \
    TRY_REQUEST(MPI_##nonblocking, __VA_ARGS__)                                      \
    TRY(PERSISTENT(name)(__VA_ARGS__, MPI_INFO_NULL, &request), finish_persistent()) \
  }

/* Each call must be on one line. */
/* clang-format off */
static void point_to_point(void) {
  static char room[1024];
  MPI_Request both[2];
  MPI_Message message;
  int flag, index, done, indices[2];
  MPI_Buffer_attach(room, sizeof room);
#define RECEIVE MPI_Irecv(in + 1, 5, CELL, previous, 0, WORLD, &both[0]), MPI_Barrier(WORLD)
#define MESSAGE out + 2, 3, CELL, next, 0, WORLD
#define WAIT_FOR(count) MPI_Waitall(count, both, MPI_STATUSES_IGNORE)
  TRY(RECEIVE, MPI_Send(MESSAGE), WAIT_FOR(1))
  TRY(RECEIVE, MPI_Bsend(MESSAGE), WAIT_FOR(1))
  TRY(RECEIVE, MPI_Rsend(MESSAGE), WAIT_FOR(1))
  TRY(RECEIVE, MPI_Ssend(MESSAGE), WAIT_FOR(1))
  TRY(RECEIVE, MPI_Ibsend(MESSAGE, &both[1]), WAIT_FOR(2))
  TRY(RECEIVE, MPI_Irsend(MESSAGE, &both[1]), WAIT_FOR(2))
  TRY(RECEIVE, MPI_Send_init(MESSAGE, &both[1]), MPI_Startall(1, &both[1]), WAIT_FOR(2), MPI_Request_free(&both[1]))
#define EXCHANGE RECEIVE, MPI_Issend(MESSAGE, &both[1])
  TRY(EXCHANGE; for (done = 0; done < 2; done++) MPI_Waitany(2, both, &index, MPI_STATUS_IGNORE))
  TRY(EXCHANGE; do MPI_Waitsome(2, both, &done, indices, MPI_STATUSES_IGNORE); while (done != MPI_UNDEFINED))
  TRY(EXCHANGE; do MPI_Testsome(2, both, &done, indices, MPI_STATUSES_IGNORE); while (done != MPI_UNDEFINED))
  TRY(EXCHANGE; do MPI_Testall(2, both, &flag, MPI_STATUSES_IGNORE); while (!flag))
  TRY(EXCHANGE; do MPI_Testany(2, both, &index, &flag, MPI_STATUS_IGNORE); while (!flag || index != MPI_UNDEFINED))
  TRY(EXCHANGE; for (done = 0; done < 2; done += flag) MPI_Test(&both[done], &flag, MPI_STATUS_IGNORE))
  TRY(EXCHANGE; for (done = 0; done < 2; done += flag) MPI_Request_get_status(both[done], &flag, MPI_STATUS_IGNORE))
#define SENT MPI_Isend(MESSAGE, &both[0])
  TRY(SENT, MPI_Recv(in, 9, CELL, previous, 0, WORLD, MPI_STATUS_IGNORE), WAIT_FOR(1))
  TRY(SENT, MPI_Recv_init(in, 9, CELL, previous, 0, WORLD, &request), finish_persistent(), WAIT_FOR(1))
#define PROBED SENT, MPI_Mprobe(previous, 0, WORLD, &message, MPI_STATUS_IGNORE)
  TRY(PROBED, MPI_Mrecv(in, 9, CELL, &message, MPI_STATUS_IGNORE), WAIT_FOR(1))
  TRY(PROBED, MPI_Imrecv(in, 9, CELL, &message, &both[1]), WAIT_FOR(2))
  TRY(MPI_Irecv(in, 9, CELL, previous, 0, WORLD, &both[0]), MPI_Cancel(&both[0]), WAIT_FOR(1), MPI_Barrier(WORLD))
  const int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  TRY(MPI_Sendrecv(out, 2, CELL, right, 0, in, 4, CELL, left, 0, WORLD, MPI_STATUS_IGNORE))
  TRY(MPI_Sendrecv_replace(out + 1, 2, CELL, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE))
  TRY(MPI_Reduce_local(out, in, 3, CELL, MPI_BOR))
  TRY(index = 8, MPI_Pack(out + 1, 2, CELL, in, 80, &index, WORLD))
  TRY(index = 8, MPI_Unpack(out, 80, &index, in + 2, 3, CELL, WORLD))
#if MPI_VERSION >= 4
  TRY_REQUEST(MPI_Isendrecv, out, 2, CELL, next, 0, in, 2, CELL, previous, 0, WORLD)
  TRY(MPI_Sendrecv_c(out, 2, CELL, right, 0, in, 4, CELL, left, 0, WORLD, MPI_STATUS_IGNORE))
#endif
}

static const int counts[4] = {1, 3, 2, 1}, places[4] = {8, 0, 4, 9}, twos[4] = {2, 2, 2, 2};

static void collectives(void) {
  const int own = counts[rank], gaps[] = {0, 3, 7}, bytes[] = {0, 24, 56};
  const MPI_Datatype types[] = {CELL, CELL, CELL};
  TRY_COLLECTIVE(Bcast, Ibcast, out + 1, 3, CELL, 1, WORLD)
  TRY_COLLECTIVE(Gather, Igather, out, 2, CELL, in, 2, CELL, 1, WORLD)
  TRY_COLLECTIVE(Gather, Igather, rank == 1 ? MPI_IN_PLACE : out, 2, CELL, in, 2, CELL, 1, WORLD)
  TRY_COLLECTIVE(Gatherv, Igatherv, out, own, CELL, in, rank == 2 ? counts : NULL, places, CELL, 2, WORLD)
  TRY_COLLECTIVE(Scatter, Iscatter, out, 2, CELL, in, 2, CELL, 1, WORLD)
  TRY_COLLECTIVE(Scatterv, Iscatterv, out, counts, places, CELL, rank == 2 ? MPI_IN_PLACE : in, own, CELL, 2, WORLD)
  TRY_COLLECTIVE(Allgather, Iallgather, out, 2, CELL, in, 2, CELL, WORLD)
  TRY_COLLECTIVE(Allgatherv, Iallgatherv, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, CELL, WORLD)
  TRY_COLLECTIVE(Alltoall, Ialltoall, out, 2, CELL, in, 2, CELL, WORLD)
  TRY(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 3, CELL, WORLD))
  TRY_COLLECTIVE(Alltoallv, Ialltoallv, out, twos, places, CELL, in, twos, gaps, CELL, WORLD)
  TRY_COLLECTIVE(Alltoallw, Ialltoallw, out, twos, bytes, types, in + 1, twos, bytes, types, WORLD)
  TRY_COLLECTIVE(Reduce, Ireduce, out, in, 3, CELL, MPI_BOR, 1, WORLD)
  TRY_COLLECTIVE(Allreduce, Iallreduce, out, in, 3, CELL, MPI_BOR, WORLD)
  TRY_COLLECTIVE(Allreduce, Iallreduce, MPI_IN_PLACE, in, 3, CELL, MPI_BOR, WORLD)
  TRY_COLLECTIVE(Scan, Iscan, out, in, 3, CELL, MPI_BOR, WORLD)
  TRY_COLLECTIVE(Reduce_scatter, Ireduce_scatter, out, in, counts, CELL, MPI_BOR, WORLD)
  TRY_COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, CELL, MPI_BOR, WORLD)
  unseen_cells = 3;
  TRY_COLLECTIVE(Exscan, Iexscan, out, in, 3, CELL, MPI_BOR, WORLD)
  unseen_cells = 0;
#if MPI_VERSION >= 4
  const MPI_Count large_counts[] = {1, 3, 2};
  const MPI_Aint large_places[] = {8, 0, 4};
  TRY(MPI_Allgatherv_c(out, own, CELL, in, large_counts, large_places, CELL, WORLD))
#endif
}

/* Ranks 0 and 1 are one group, and rank 2 the other. */
static void between_groups(void) {
  MPI_Comm group, both;
  const int root = rank == 0 ? MPI_PROC_NULL : rank == 1 ? MPI_ROOT : 1;
  MPI_Comm_split(WORLD, rank / 2, 0, &group);
  MPI_Intercomm_create(group, 0, WORLD, rank < 2 ? 2 : 0, 0, &both);
  TRY(MPI_Bcast(out, 3, CELL, root, both))
  TRY(MPI_Gather(out, 2, CELL, in, 2, CELL, root, both))
  TRY(MPI_Scatter(out, 2, CELL, in, 2, CELL, root, both))
  TRY(MPI_Reduce(out, in, 3, CELL, MPI_BOR, root, both))
  TRY(MPI_Alltoall(out, 2, CELL, in, 2, CELL, both))
}

static void neighbors(MPI_Comm topology) {
  const MPI_Aint bytes[] = {8, 48};
  const MPI_Datatype types[] = {CELL, CELL};
  TRY_COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, out, 2, CELL, in, 2, CELL, topology)
  TRY_COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, CELL, in, twos, places, CELL, topology)
  TRY_COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, out, 2, CELL, in, 2, CELL, topology)
  TRY_COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, out, twos, places, CELL, in, twos, places + 1, CELL, topology)
  TRY_COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, out, twos, bytes, types, in, twos, bytes, types, topology)
}

static void topologies(void) {
  MPI_Comm line, star, ring;
  MPI_Cart_create(WORLD, 1, (int[]){ranks}, (int[]){0}, 0, &line);
  MPI_Graph_create(WORLD, ranks, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &star);
  MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, twos, 1, &next, twos, MPI_INFO_NULL, 0, &ring);
  neighbors(line);
  if (spoilt) return;
  neighbors(star);
  neighbors(ring);
}

/* The data goes through the next rank's window, which is not mapped. */
static void one_sided(void) {
  MPI_Win window;
  uint64_t* exposed;
  MPI_Win_allocate(sizeof cells, sizeof *cells, MPI_INFO_NULL, WORLD, (void*)&exposed, &window);
#define THERE next, 0, 2, CELL
#define FENCE MPI_Win_fence(0, window)
#define FLUSH MPI_Win_flush(next, window)
#define WAITED MPI_Wait(&request, MPI_STATUS_IGNORE)
#define STORED MPI_Put(out, 2, CELL, THERE, window), FLUSH
  FENCE;
  TRY(MPI_Put(out, 2, CELL, THERE, window), FENCE, MPI_Get(in, 2, CELL, THERE, window), FENCE)
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  TRY(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, window), STORED, MPI_Get(in, 2, CELL, THERE, window), MPI_Win_unlock(next, window))
  MPI_Win_lock_all(0, window);
  TRY(MPI_Rput(out, 2, CELL, THERE, window, &request), WAITED, FLUSH, MPI_Rget(in, 2, CELL, THERE, window, &request), WAITED)
  TRY(MPI_Accumulate(out, 2, CELL, THERE, MPI_REPLACE, window), MPI_Get_accumulate(out + 5, 2, CELL, in, 2, CELL, THERE, MPI_NO_OP, window), MPI_Win_flush_all(window))
  TRY(MPI_Raccumulate(out, 2, CELL, THERE, MPI_REPLACE, window, &request), WAITED, MPI_Rget_accumulate(NULL, 0, CELL, in, 2, CELL, THERE, MPI_NO_OP, window, &request), WAITED)
  unseen_cells = 3;
  TRY(STORED, MPI_Fetch_and_op(out + 2, in, CELL, next, 0, MPI_REPLACE, window), MPI_Win_flush_local(next, window), FLUSH)
  unseen_cells = 4;
  TRY(STORED, MPI_Get_accumulate(out + 2, 2, CELL, in, 2, CELL, THERE, MPI_BOR, window), FLUSH)
  TRY(STORED, MPI_Compare_and_swap(out + 2, out + 3, in, CELL, next, 0, window), FLUSH)
  unseen_cells = 0;
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void files(void) {
  MPI_File file;
  char name[] = {'f', (char)('0' + rank), 0};
  MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
#define REWIND MPI_File_seek(file, 0, MPI_SEEK_SET)
  TRY(REWIND, MPI_File_write(file, out, 3, CELL, MPI_STATUS_IGNORE), MPI_File_read_at_all(file, 8, in, 2, CELL, MPI_STATUS_IGNORE), MPI_File_read_at(file, 0, in + 4, 1, CELL, MPI_STATUS_IGNORE))
  TRY(REWIND, MPI_File_write_at_all(file, 0, out, 3, CELL, MPI_STATUS_IGNORE), MPI_File_read_all(file, in, 3, CELL, MPI_STATUS_IGNORE))
  MPI_File_close(&file);
}

/* A freed type's handle serves the next one. */
#define TRY_TYPE(count, make, ...)                                                                     \
  make(__VA_ARGS__, &type), MPI_Type_commit(&type);                                                    \
  TRY(MPI_Sendrecv(out, count, type, next, 0, in, count, type, previous, 0, WORLD, MPI_STATUS_IGNORE)) \
  MPI_Type_free(&type);

static void datatypes(void) {
  MPI_Datatype type, pair, spaced;
  MPI_Aint address;
  const MPI_Aint bytes[] = {64, 0, 32};
  const int sizes[] = {2, 5}, part[] = {2, 2}, start[] = {0, 3}, grid[] = {1, 3}, usual = MPI_DISTRIBUTE_DFLT_DARG;
  MPI_Type_vector(2, 1, 2, CELL, &pair);
  MPI_Type_create_resized(CELL, -8, 24, &spaced);
  TRY_TYPE(2, MPI_Type_contiguous, 2, spaced)
  TRY_TYPE(2, MPI_Type_dup, pair)
  TRY_TYPE(1, MPI_Type_vector, 2, 1, 2, pair)
  TRY_TYPE(1, MPI_Type_create_hvector, 3, 2, 24, CELL)
  TRY_TYPE(1, MPI_Type_indexed, 3, counts, places, CELL)
  TRY_TYPE(1, MPI_Type_create_hindexed, 3, counts, bytes, CELL)
  TRY_TYPE(1, MPI_Type_create_indexed_block, 3, 2, places, CELL)
  TRY_TYPE(1, MPI_Type_create_hindexed_block, 3, 2, bytes, CELL)
  TRY_TYPE(1, MPI_Type_create_struct, 3, ((int[]){1, 1, 2}), bytes, ((MPI_Datatype[]){CELL, pair, spaced}))
  TRY_TYPE(1, MPI_Type_create_subarray, 2, sizes, part, start, MPI_ORDER_C, CELL)
  TRY_TYPE(1, MPI_Type_create_subarray, 2, sizes, ((int[]){1, 2}), ((int[]){1, 2}), MPI_ORDER_FORTRAN, CELL)
  TRY_TYPE(1, MPI_Type_create_darray, 3, 2, 2, sizes, ((int[]){MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK}), ((int[]){usual, usual}), grid, MPI_ORDER_C, CELL)
  TRY_TYPE(1, MPI_Type_create_darray, 4, 2, 2, sizes, ((int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC}), ((int[]){usual, 2}), part, MPI_ORDER_FORTRAN, CELL)
#if MPI_VERSION >= 4
  TRY_TYPE(1, MPI_Type_vector_c, 2, 1, 2, pair)
  TRY_TYPE(1, MPI_Type_create_struct_c, 2, ((MPI_Count[]){1, 2}), ((MPI_Count[]){56, 8}), ((MPI_Datatype[]){pair, CELL}))
  TRY_TYPE(1, MPI_Type_create_subarray_c, 2, ((MPI_Count[]){2, 5}), ((MPI_Count[]){2, 2}), ((MPI_Count[]){0, 3}), MPI_ORDER_C, CELL)
#endif
  /* By its address, into a buffer that the message does not fill. */
  MPI_Get_address(out + 3, &address);
  MPI_Type_create_hindexed_block(1, 3, &address, CELL, &type);
  MPI_Type_commit(&type);
  MPI_Type_commit(&pair);
  TRY(MPI_Sendrecv(MPI_BOTTOM, 1, type, next, 0, in, 3, pair, previous, 0, WORLD, MPI_STATUS_IGNORE))
  MPI_Type_free(&type);
  MPI_Type_free(&pair);
  MPI_Type_free(&spaced);
}
/* clang-format on */

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  spoilt = argv[1];
  point_to_point();
  collectives();
  between_groups();
  topologies();
  one_sided();
  files();
  datatypes();
  MPI_Finalize();
  return 0;
}
