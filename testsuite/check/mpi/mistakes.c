/* For 2 ranks. Each function has one mistake, on the line after its mark. Any argument mends all.
 */
#include <mpi.h>

#include "../bugs.h"

#ifdef _OPENACC
#define USE_DEVICE(pointer) PRAGMA(acc host_data use_device(pointer))
#define UPDATE_DEVICE(data) acc_update_device(data, n * sizeof *(data))
#else
#define USE_DEVICE(pointer) PRAGMA(omp target data use_device_ptr(pointer))
#define UPDATE_DEVICE(data) PUSH(data [0:n])
#endif
#define ALL(data) data, n, MPI_DOUBLE, other, 0
#define WORLD MPI_COMM_WORLD
#define EXCHANGE MPI_Sendrecv(ALL(edge), ALL(ghost), WORLD, MPI_STATUS_IGNORE)

static int fixed, other;
static double total;
static MPI_Request request;

static void fill_on_device(double* data, double value) {
  LOOP(PRESENT(data [0:n]))
  for (int i = 0; i < n; i++) data[i] = value;
}

static void send_without_update(double* edge, double* ghost) {
  fill_on_device(edge, 2);
  if (fixed) {
    PULL(edge [0:n])
  }
  /* reported: stale-host-read */
  EXCHANGE;
}

static void receive_without_update(double* edge, double* ghost) {
  edge[n - 1] = 2;
  EXCHANGE;
  if (fixed) {
    PUSH(ghost [0:n])
  }
  LOOP(PRESENT(edge [0:n], ghost [0:n]))
  /* reported: stale-device-read */
  for (int i = 0; i < n; i++) edge[i] = ghost[i];
}

static void send_before_the_update_ends(double* edge, double* ghost) {
  fill_on_device(edge, 2);
#ifdef _OPENACC
#pragma acc update self(edge[0 : n]) async(1)
#else
#pragma omp target update from(edge[0 : n]) nowait
#endif
  if (fixed) {
    WAIT
  }
  /* reported: missing-wait */
  MPI_Isend(ALL(edge), WORLD, &request);
  MPI_Recv(ALL(ghost), WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  WAIT
}

static void update_before_the_receive_ends(double* edge, double* ghost) {
  MPI_Irecv(ALL(ghost), WORLD, &request);
  MPI_Send(ALL(edge), WORLD);
  if (fixed) MPI_Wait(&request, MPI_STATUS_IGNORE);
  /* reported: missing-wait */
  UPDATE_DEVICE(ghost);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void change_while_a_persistent_send_runs(double* edge, double* ghost) {
  MPI_Send_init(ALL(edge), WORLD, &request);
  for (int step = 0; step < 2; step++) {
    edge[0] = step;
    MPI_Start(&request);
    total += edge[1];
    MPI_Recv(ALL(ghost), WORLD, MPI_STATUS_IGNORE);
    if (fixed || step == 0) MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* reported: missing-wait */
    edge[1] = step;
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

static void device_pointer_to_stale_data(double* edge, double* ghost) {
  edge[3] = 2;
  if (fixed) {
    PUSH(edge [0:n])
  }
  USE_DEVICE(edge) {
    /* reported: stale-device-read */
    EXCHANGE;
  }
}

static void device_pointer_receives(double* edge, double* ghost) {
  edge[3] = 2;
  USE_DEVICE(ghost) { EXCHANGE; }
  if (fixed) {
    PULL(ghost [0:n])
  }
  /* reported: stale-host-read */
  total += ghost[3];
}

static void device_pointer_before_the_kernel_ends(double* edge, double* ghost) {
  LOOP(PRESENT(edge [0:n]) QUEUED(total))
  for (int i = 0; i < n; i++) edge[i] = 2;
  if (fixed) {
    WAIT
  }
  USE_DEVICE(edge) {
    /* reported: missing-wait */
    EXCHANGE;
  }
  WAIT
}

static void kernel_before_the_receive_ends(double* edge, double* ghost) {
  USE_DEVICE(ghost) { MPI_Irecv(ALL(ghost), WORLD, &request); }
  MPI_Send(ALL(edge), WORLD);
  if (fixed) MPI_Wait(&request, MPI_STATUS_IGNORE);
  LOOP(PRESENT(edge [0:n], ghost [0:n]))
  /* reported: missing-wait */
  for (int i = 0; i < n; i++) edge[i] = ghost[i];
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void unwritten_cell_travels(double* edge, double* ghost) {
  const int first = !fixed;
  DELETE(edge [0:n])
  CREATE(edge [0:n])
  LOOP(PRESENT(edge [0:n]))
  for (int i = first; i < n; i++) edge[i] = 2;
  PULL(edge [0:n])
  EXCHANGE;
  PUSH(ghost [0:n])
  for (int i = 1; i < n; i++) total += ghost[i];
  LOOP(PRESENT(edge [0:n], ghost [0:n]))
  /* reported: unwritten-read */
  for (int i = 0; i < n; i++) edge[i] = ghost[i] + 1;
}

static void unwritten_cell_is_reduced(double* edge, double* ghost) {
  const int last = fixed ? n : n - 1;
  DELETE(edge [0:n])
  CREATE(edge [0:n])
  LOOP(PRESENT(edge [0:n]))
  for (int i = 0; i < last; i++) edge[i] = 2;
  PULL(edge [0:n])
  /* reported: unwritten-read */
  MPI_Allreduce(edge, ghost, n, MPI_DOUBLE, MPI_SUM, WORLD);
}

static void read_before_the_fence(double* edge, double* ghost) {
  MPI_Win window;
  MPI_Win_create(edge, n * (MPI_Aint)sizeof *edge, sizeof *edge, MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Get(ghost, n, MPI_DOUBLE, other, 0, n, MPI_DOUBLE, window);
  if (fixed) MPI_Win_fence(0, window);
  /* reported: missing-wait */
  total += ghost[0];
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

static void window_without_update(double* edge, double* ghost) {
  MPI_Win window;
  edge[0] = 2;
  MPI_Win_create(ghost, n * (MPI_Aint)sizeof *ghost, sizeof *ghost, MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(edge, 1, MPI_DOUBLE, other, 5, 1, MPI_DOUBLE, window);
  MPI_Win_fence(0, window);
  if (fixed) {
    PUSH(ghost [5:1])
  }
  LOOP(PRESENT(edge [0:n], ghost [0:n]))
  /* reported: stale-device-read */
  for (int i = 0; i < n; i++) edge[i] = ghost[i];
  MPI_Win_free(&window);
}

static void add(void* from, void* to, int* count, MPI_Datatype* type __attribute__((unused))) {
  for (int i = 0; i < *count; i++) ((double*)to)[i] += ((double*)from)[i];
}

/* No mistake: the program's own operator works on buffers that are in use, on the device. */
static void own_operator(double* edge, double* ghost) {
  MPI_Op sum;
  MPI_Op_create(add, 1, &sum);
  USE_DEVICE(ghost) { MPI_Iallreduce(edge, ghost, n, MPI_DOUBLE, sum, WORLD, &request); }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Op_free(&sum);
}

static void on_new_arrays(void (*step)(double* edge, double* ghost)) {
  double *edge = ones(), *ghost = ones();
  ENTER(edge [0:n], ghost [0:n])
  step(edge, ghost);
  DELETE(edge [0:n], ghost [0:n])
  free(edge);
  free(ghost);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &other);
  other = 1 - other;
  fixed = argc > 1;
  on_new_arrays(send_without_update);
  on_new_arrays(receive_without_update);
  on_new_arrays(send_before_the_update_ends);
  on_new_arrays(update_before_the_receive_ends);
  on_new_arrays(change_while_a_persistent_send_runs);
  on_new_arrays(device_pointer_to_stale_data);
  on_new_arrays(device_pointer_receives);
  on_new_arrays(device_pointer_before_the_kernel_ends);
  on_new_arrays(kernel_before_the_receive_ends);
  on_new_arrays(unwritten_cell_travels);
  on_new_arrays(unwritten_cell_is_reduced);
  on_new_arrays(read_before_the_fence);
  on_new_arrays(window_without_update);
  on_new_arrays(own_operator);
  MPI_Finalize();
  return 0;
}
