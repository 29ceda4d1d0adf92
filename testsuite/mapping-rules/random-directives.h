/* The directives of random-directives.c, in OpenACC and in OpenMP. Each is a function of its own,
   so that queued work outlives the frame that it came from. */
#ifndef RANDOM_DIRECTIVES_H
#define RANDOM_DIRECTIVES_H

#ifdef _OPENACC
#include <openacc.h>
#else
#include <omp.h>
#endif

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OWN_FRAME __attribute__((noinline)) static

typedef unsigned char cell;
enum { SYNCHRONOUS = -1, MOST_TOUCHED = 16 };

struct section {
  long first, length;
};

struct mesh {
  long weight;
  cell* cells;
};

/* What orders the work on one array. */
struct order {
  /* For OpenACC: the queue that last used it. */
  int queue;
};

/* A kernel changes a few cells, both ends among them, so that large sections stay cheap. */
#define TOUCHED(length) ((length) < MOST_TOUCHED ? (length) : MOST_TOUCHED)
#define PLACE(first, length, k) \
  ((first) + ((length) == 1 ? 0 : (k) * ((length) - 1) / (TOUCHED(length) - 1)))
#define STIR(cells, first, length, value)    \
  for (long k = 0; k < TOUCHED(length); k++) \
  (cells)[PLACE(first, length, k)] = (cell)(3 * (cells)[PLACE(first, length, k)] + (value))

#ifdef _OPENACC

static void finish(struct order* order) {
  if (order->queue != SYNCHRONOUS) acc_wait(order->queue);
  order->queue = SYNCHRONOUS;
}

/* Gives the value for `async`. */
static int follow(struct order* order, int queue) {
  if (queue == SYNCHRONOUS) finish(order);
  if (order->queue != SYNCHRONOUS && order->queue != queue) acc_wait_async(order->queue, queue);
  order->queue = queue;
  return queue == SYNCHRONOUS ? acc_async_sync : queue;
}

#define MOVE(acc_words, omp_words)         \
  const int chosen = follow(order, queue); \
  PRAGMA(acc acc_words async(chosen))
#define COMPUTE(acc_words, omp_words, other, ...) \
  follow(other, queue);                           \
  const int chosen = follow(order, queue);        \
  PRAGMA(acc parallel loop num_gangs(2) acc_words async(chosen)) __VA_ARGS__
#define ON_HOST(...) \
  finish(order);     \
  __VA_ARGS__
#define DATA_REGION(items) PRAGMA(acc data copy(items))

static int is_present(cell* address) { return acc_is_present(address, 1); }

#else

static void finish(struct order* order) {
#pragma omp taskwait
}

#define AS_TASK(words, other, ...)                                                 \
  if (queue == SYNCHRONOUS) {                                                      \
    PRAGMA(omp target words depend(inout : order[0], other[0])) __VA_ARGS__        \
  } else {                                                                         \
    PRAGMA(omp target words depend(inout : order[0], other[0]) nowait) __VA_ARGS__ \
  }
#define MOVE(acc_words, omp_words) AS_TASK(omp_words, order, )
#define COMPUTE(acc_words, omp_words, other, ...) AS_TASK(omp_words, other, __VA_ARGS__)
#define ON_HOST(...) PRAGMA(omp task depend(inout : order[0])) __VA_ARGS__
#define DATA_REGION(items) PRAGMA(omp target data map(tofrom : items))

static int is_present(cell* address) {
  return omp_target_is_present(address, omp_get_default_device());
}

#endif

/* clang-format off */
#define SECTION cells[first:length]
#define MOVER(name, acc_words, omp_words)                                                    \
  OWN_FRAME void name(struct order* order, int queue, cell* cells, long first, long length) { \
    MOVE(acc_words, omp_words)                                                               \
  }
MOVER(enter_copied, enter data copyin(SECTION), enter data map(to: SECTION))
MOVER(enter_blank, enter data create(SECTION), enter data map(alloc: SECTION))
MOVER(exit_copied, exit data copyout(SECTION), exit data map(from: SECTION))
MOVER(exit_released, exit data delete(SECTION), exit data map(release: SECTION))
MOVER(exit_for_good, exit data delete(SECTION) finalize, exit data map(delete: SECTION))
MOVER(update_device, update device(SECTION), update to(SECTION))
MOVER(update_host, update self(SECTION), update from(SECTION))

OWN_FRAME void combine(struct order* order, struct order* other, int queue, cell* cells,
                       long first, long length, cell* source, long from, long count) {
  COMPUTE(copy(SECTION) copyin(source[from:count]), map(tofrom: SECTION) map(to: source[from:count]),
          other, STIR(cells, first, length, source[from + k % count]);)
}

/* OpenMP finds the section by the pointer, which may lie outside it. */
OWN_FRAME void stir_present(struct order* order, int queue, cell* cells, long first, long length,
                            int value) {
  COMPUTE(present(SECTION), firstprivate(value), order, STIR(cells, first, length, value);)
}

OWN_FRAME void enter_mesh(struct order* order, int queue, struct mesh* mesh, long first,
                          long length) {
  MOVE(enter data copyin(mesh[0:1]), enter data map(to: mesh[0:1]) map(to: mesh->SECTION))
#ifdef _OPENACC
#pragma acc enter data copyin(mesh->cells[first:length]) async(chosen)
#endif
}

OWN_FRAME void stir_mesh(struct order* order, int queue, struct mesh* mesh, long first,
                         long length) {
  COMPUTE(present(mesh[0:1]), firstprivate(first), order,
          STIR(mesh->cells, first, length, mesh->weight);)
}

OWN_FRAME void exit_mesh(struct order* order, int queue, struct mesh* mesh, long first,
                         long length) {
  { MOVE(exit data copyout(mesh->SECTION), exit data map(from: mesh->SECTION)) }
  { MOVE(exit data delete(mesh[0:1]) finalize, exit data map(delete: mesh[0:1])) }
}
/* clang-format on */

#endif
