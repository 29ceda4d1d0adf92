/* CUDA code that adds work to a queue's stream is ordered with the directives on that queue, and
   acc_wait covers it. */
#include <dlfcn.h>
#include <openacc.h>

#include "check.h"

typedef int GetContext(void** context);
typedef void CopyAsync(void* to, void* from, size_t bytes, int queue);
typedef int Upload(void* to, const void* from, size_t bytes, void* stream);

int main(void) {
  int cell[1] = {1}, copy[1] = {0};
  static const int first = 20, second = 300;
  int *device_cell = acc_copyin(cell, sizeof cell), *device_copy = acc_create(copy, sizeof copy);

  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL;
  CHECK(driver && ((GetContext*)dlsym(driver, "cuCtxGetCurrent"))(&context) == 0);
  CHECK(context && context == acc_get_current_cuda_context());
  CHECK(*(int*)acc_get_current_cuda_device() == 0);
  Upload* upload = (Upload*)dlsym(driver, "cuMemcpyHtoDAsync_v2");
  void* stream = acc_get_cuda_stream(1);

  CHECK(stream && upload(device_cell, &first, sizeof first, stream) == 0);
#pragma acc serial present(cell) async(1)
  cell[0] += 1;
  /* libgomp 12, which the program is linked with, lacks it. */
  CopyAsync* copy_async = (CopyAsync*)dlsym(dlopen(NULL, RTLD_NOW), "acc_memcpy_device_async");
  copy_async(device_copy, device_cell, sizeof cell, 1);
  acc_wait(1);
  CHECK(upload(device_cell, &second, sizeof second, stream) == 0);
  acc_wait(1);
  acc_copyout(cell, sizeof cell);
  acc_copyout(copy, sizeof copy);
  want("value after the kernel", copy[0], 21);
  want("value after the last upload", cell[0], 300);
  return bad;
}
