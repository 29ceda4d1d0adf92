/* Any host thread has the device's CUDA context inside host_data, and after it has chosen the
   device, so that a library call works there. */
#include <dlfcn.h>
#include <openacc.h>
#include <pthread.h>

#include "check.h"

static double cells[1024];

/* Stands for a library. */
static void* current_context(void) {
  void* context = NULL;
  int (*get_current)(void**) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent");
  CHECK(get_current(&context) == 0);
  return context;
}

static void* in_host_data(void* on_host) {
  void* context;
#pragma acc host_data use_device(cells)
  context = (void*)cells != on_host ? current_context() : NULL;
  return context;
}

static void* after_choosing(void* unused) {
  (void)unused;
  for (int number = acc_get_num_devices(acc_device_nvidia) - 1; number >= 0; number--) {
    acc_set_device_num(number, acc_device_nvidia);
    void* context = current_context();
    CHECK(context != NULL && context == acc_get_current_cuda_context());
  }
  return current_context();
}

static void* on_new_thread(void* (*work)(void*)) {
  pthread_t thread;
  void* result = NULL;
  CHECK(pthread_create(&thread, NULL, work, cells) == 0 && pthread_join(thread, &result) == 0);
  return result;
}

int main(void) {
  /* A device that starts on a thread would leave its context there. */
  for (int number = acc_get_num_devices(acc_device_nvidia) - 1; number >= 0; number--)
    acc_set_device_num(number, acc_device_nvidia);
#pragma acc enter data copyin(cells)
#pragma acc parallel num_gangs(1) present(cells)
  cells[0] = 0;
  void* context = acc_get_current_cuda_context();
  CHECK(context != NULL);
  CHECK(on_new_thread(in_host_data) == context);
  CHECK(on_new_thread(after_choosing) == context);
  return 0;
}
