/* Heat in a rod that is shared out among MPI ranks. The halos go straight between the devices'
   memories, which on GPUs takes a CUDA-aware MPI. Any number of ranks prints the same answer.

   ferry cc mpicc -fopenacc -O2 examples/mpi_halo.c -o mpi_halo
   mpirun -n 4 ferry run --device host --profile=halo.json -- ./mpi_halo     or --device cuda:rank
   ferry merge halo.*.json */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 4096, STEPS = 200 };

static void exchange_halos(double* u, int n, int left, int right) {
#pragma acc host_data use_device(u)
  {
    MPI_Sendrecv(u + 1, 1, MPI_DOUBLE, left, 0, u + n + 1, 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(u + n, 1, MPI_DOUBLE, right, 1, u, 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
}

static void diffuse(const double* u, double* next, int n) {
#pragma acc parallel loop present(u[0 : n + 2], next[0 : n + 2])
  for (int i = 1; i <= n; i++) next[i] = u[i] + 0.25 * (u[i - 1] - 2 * u[i] + u[i + 1]);
}

int main(int argc, char** argv) {
  int rank = 0, ranks = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int first = CELLS * rank / ranks, n = CELLS * (rank + 1) / ranks - first;
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  double *u = calloc(n + 2, sizeof *u), *v = calloc(n + 2, sizeof *v);
  for (int i = 1; i <= n; i++) u[i] = (first + i) % 100;
#pragma acc data copy(u[0 : n + 2]) copyin(v[0 : n + 2])
  for (int step = 0; step < STEPS; step += 2) {
    exchange_halos(u, n, left, right);
    diffuse(u, v, n);
    exchange_halos(v, n, left, right);
    diffuse(v, u, n);
  }

  /* In whole numbers, so that the order of the sum does not matter. */
  long own = 0, checksum = 0;
  for (int i = 1; i <= n; i++) own += (long)(1e6 * u[i]) * (1 + (first + i) % 13);
  MPI_Reduce(&own, &checksum, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("checksum %ld\n", checksum);
  free(u);
  free(v);
  MPI_Finalize();
  return 0;
}
