/* acc_set_cuda_stream: directives follow the queue's earlier work onto the program's stream, are
   ordered with what CUDA code adds there, and leave the stream alone once it is destroyed. */
#include <dlfcn.h>
#include <openacc.h>

#include "check.h"

static void* function(const char* name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

int main(void) {
  int (*create)(void**, unsigned) = function("cuStreamCreate");
  int (*upload)(void*, const void*, size_t, void*) = function("cuMemcpyHtoDAsync_v2");
  int (*synchronize)(void*) = function("cuStreamSynchronize");
  int (*destroy)(void*) = function("cuStreamDestroy_v2");
  static const int first = 20, second = 300;
  int cells[2] = {1, 0}, *device_cells = acc_copyin(cells, sizeof cells);
  void* stream = NULL;
  CHECK(create(&stream, 1) == 0);

#pragma acc serial present(cells) async(1)
  cells[0] += 1;
  CHECK(acc_set_cuda_stream(1, stream) == 1 && acc_get_cuda_stream(1) == stream);
  CHECK(acc_set_cuda_stream(acc_async_sync, stream) == 0);
  CHECK(upload(device_cells + 1, &first, sizeof first, stream) == 0);
#pragma acc serial present(cells) async(1)
  cells[0] = 100 * cells[0] + cells[1];
  CHECK(upload(device_cells + 1, &second, sizeof second, stream) == 0);
#pragma acc update self(cells) wait(1) async(2)
#pragma acc wait(2)
  want("value from both kernels", cells[0], 220);
  want("value from the last upload", cells[1], 300);

#pragma acc serial present(cells) async(1)
  cells[0] = 7;
  CHECK(synchronize(stream) == 0 && destroy(stream) == 0);
  acc_copyout(cells, sizeof cells);
  want("value after the stream has gone", cells[0], 7);
  return bad;
}
