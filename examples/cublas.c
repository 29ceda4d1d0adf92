/* Passes mapped data to cuBLAS on an OpenACC queue: c = a * b, between two kernels of our own.

   ferry cc --device cuda gcc -fopenacc -O2 examples/cublas.c -o cublas \
     -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -lcublas */
#include <cublas_v2.h>
#include <openacc.h>
#include <stdio.h>

enum { N = 256, QUEUE = 1 };
static double a[N * N], b[N * N], c[N * N];

int main(void) {
  const double one = 1, zero = 0;
  double sum = 0;
  cublasHandle_t blas = NULL;
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;

  /* cuBLAS then finds the device's context current, and joins the queue. */
  acc_init(acc_device_nvidia);
  if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS ||
      cublasSetStream(blas, acc_get_cuda_stream(QUEUE)) != CUBLAS_STATUS_SUCCESS) {
    fputs("cuBLAS did not start\n", stderr);
    return 1;
  }

#pragma acc data create(a, b, c)
  {
#pragma acc parallel loop async(QUEUE)
    for (int i = 0; i < N * N; i++) {
      a[i] = 2;
      b[i] = i % N == i / N ? 3 : 0;
    }
#pragma acc host_data use_device(a, b, c)
    status = cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, N, b, N, &zero, c, N);
#pragma acc parallel loop reduction(+ : sum) async(QUEUE)
    for (int i = 0; i < N * N; i++) sum += c[i];
#pragma acc wait(QUEUE)
  }

  cublasDestroy(blas);
  printf("mean of the product: %g\n", sum / (N * N));
  return status != CUBLAS_STATUS_SUCCESS || sum != 6.0 * N * N;
}
