/* However the program learns a device address, its own CUDA code finds the data there at once. */
#include <dlfcn.h>
#include <openacc.h>

#include "check.h"

static long on_device(const void* address) {
  typedef int Copy(void*, const void*, size_t);
  Copy* copy = (Copy*)dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemcpyDtoH_v2");
  long value = -1;
  CHECK(copy && copy(&value, address, sizeof value) == 0);
  return value;
}

int main(void) {
  long a[1] = {1}, b[1] = {2}, c[1] = {3}, d[1] = {4}, e[1] = {5};
  struct {
    long* data;
  } holder = {e};

  /* First, since nothing has told Ferry yet that the program uses addresses. */
  long* from_kernel = NULL;
#pragma acc enter data copyin(a)
#pragma acc serial present(a) copyout(from_kernel)
  from_kernel = a;
  CHECK(on_device(from_kernel) == 1);
  a[0] = 9;
#pragma acc update device(a)
  CHECK(on_device(from_kernel) == 9);

  CHECK(on_device(acc_copyin(b, sizeof b)) == 2);
#pragma acc enter data copyin(c)
  CHECK(on_device(acc_deviceptr(c)) == 3);
#pragma acc data copyin(d)
#pragma acc host_data use_device(d)
  CHECK(on_device(d) == 4);

  const void* slot = acc_copyin(&holder, sizeof holder);
#pragma acc enter data copyin(holder.data[0 : 1])
  CHECK(on_device((void*)on_device(slot)) == 5);
#pragma acc exit data delete (holder.data[0 : 1])
  CHECK(on_device(slot) == (long)e);
  /* Ferry finds its context again after the CUDA code has unset it. */
  typedef int SetContext(void*);
  CHECK(((SetContext*)dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxSetCurrent"))(NULL) == 0);
#pragma acc serial present(a)
  a[0]++;
  CHECK(on_device(from_kernel) == 10);
  return 0;
}
