/* The OpenACC runtime routines. Values and signatures are binary-compatible with GCC's header. */
#ifndef FERRY_OPENACC_H
#define FERRY_OPENACC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define FERRY_NOTHROW noexcept
#elif defined(__cplusplus)
#define FERRY_NOTHROW throw()
#else
#define FERRY_NOTHROW __attribute__((nothrow))
#endif

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  /* The plain host: its memory is the program's, and data clauses do nothing. */
  acc_device_host = 2,
  /* Ferry's host device: the same processor, with memory of its own. */
  acc_device_ferry_host = 3,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8,
  /* Makes every int a value of the type. */
  ferry_acc_device_limit = 0x7fffffff
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

typedef enum acc_async_t {
  /* The queue that acc_set_default_async has chosen. */
  acc_async_noval = -1,
  acc_async_sync = -2,
  /* The default queue that a thread starts with. */
  acc_async_default = -3
} acc_async_t;

/* Devices */
int acc_get_num_devices(acc_device_t type) FERRY_NOTHROW;
void acc_set_device_type(acc_device_t type) FERRY_NOTHROW;
acc_device_t acc_get_device_type(void) FERRY_NOTHROW;
void acc_set_device_num(int number, acc_device_t type) FERRY_NOTHROW;
int acc_get_device_num(acc_device_t type) FERRY_NOTHROW;
size_t acc_get_property(int number, acc_device_t type,
                        acc_device_property_t property) FERRY_NOTHROW;
const char* acc_get_property_string(int number, acc_device_t type,
                                    acc_device_property_t property) FERRY_NOTHROW;
void acc_init(acc_device_t type) FERRY_NOTHROW;
void acc_init_device(int number, acc_device_t type) FERRY_NOTHROW;
void acc_shutdown(acc_device_t type) FERRY_NOTHROW;
void acc_shutdown_device(int number, acc_device_t type) FERRY_NOTHROW;
/* GCC knows it as a built-in, whose parameter is an int in C++. */
#ifdef __cplusplus
int acc_on_device(int type) FERRY_NOTHROW;
#else
int acc_on_device(acc_device_t type) FERRY_NOTHROW;
#endif

/* Queues */
int acc_async_test(int queue) FERRY_NOTHROW;
int acc_async_test_all(void) FERRY_NOTHROW;
void acc_wait(int queue) FERRY_NOTHROW;
void acc_wait_async(int awaited, int queue) FERRY_NOTHROW;
void acc_wait_all(void) FERRY_NOTHROW;
void acc_wait_all_async(int queue) FERRY_NOTHROW;
/* The index of a queue that is idle, or -1 if every entry is acc_async_sync. */
int acc_wait_any(int count, int* queues) FERRY_NOTHROW;
int acc_get_default_async(void) FERRY_NOTHROW;
void acc_set_default_async(int queue) FERRY_NOTHROW;

/* The same for the device with that number, of the current type */
int acc_async_test_device(int queue, int number) FERRY_NOTHROW;
int acc_async_test_all_device(int number) FERRY_NOTHROW;
void acc_wait_device(int queue, int number) FERRY_NOTHROW;
void acc_wait_device_async(int awaited, int queue, int number) FERRY_NOTHROW;
void acc_wait_all_device(int number) FERRY_NOTHROW;
void acc_wait_all_device_async(int queue, int number) FERRY_NOTHROW;
int acc_wait_any_device(int count, int* queues, int number) FERRY_NOTHROW;

/* Mapped data */
void* acc_copyin(void* data, size_t bytes) FERRY_NOTHROW;
void* acc_create(void* data, size_t bytes) FERRY_NOTHROW;
void acc_copyout(void* data, size_t bytes) FERRY_NOTHROW;
void acc_copyout_finalize(void* data, size_t bytes) FERRY_NOTHROW;
void acc_delete(void* data, size_t bytes) FERRY_NOTHROW;
void acc_delete_finalize(void* data, size_t bytes) FERRY_NOTHROW;
void acc_update_device(void* data, size_t bytes) FERRY_NOTHROW;
void acc_update_self(void* data, size_t bytes) FERRY_NOTHROW;
void acc_copyin_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
void acc_create_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
void acc_copyout_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
void acc_copyout_finalize_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
void acc_delete_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
void acc_delete_finalize_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
void acc_update_device_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
void acc_update_self_async(void* data, size_t bytes, int queue) FERRY_NOTHROW;
int acc_is_present(void* data, size_t bytes) FERRY_NOTHROW;
void* acc_deviceptr(void* data) FERRY_NOTHROW;
void* acc_hostptr(void* device_data) FERRY_NOTHROW;

/* Pointers inside mapped data */
void acc_attach(void** pointer) FERRY_NOTHROW;
void acc_detach(void** pointer) FERRY_NOTHROW;
void acc_detach_finalize(void** pointer) FERRY_NOTHROW;
void acc_attach_async(void** pointer, int queue) FERRY_NOTHROW;
void acc_detach_async(void** pointer, int queue) FERRY_NOTHROW;
void acc_detach_finalize_async(void** pointer, int queue) FERRY_NOTHROW;

/* Device memory */
void* acc_malloc(size_t bytes) FERRY_NOTHROW;
void acc_free(void* device_data) FERRY_NOTHROW;
void acc_map_data(void* data, void* device_data, size_t bytes) FERRY_NOTHROW;
void acc_unmap_data(void* data) FERRY_NOTHROW;
void acc_memcpy_to_device(void* to, void* from, size_t bytes) FERRY_NOTHROW;
void acc_memcpy_from_device(void* to, void* from, size_t bytes) FERRY_NOTHROW;
void acc_memcpy_device(void* to, void* from, size_t bytes) FERRY_NOTHROW;
void acc_memcpy_to_device_async(void* to, void* from, size_t bytes, int queue) FERRY_NOTHROW;
void acc_memcpy_from_device_async(void* to, void* from, size_t bytes, int queue) FERRY_NOTHROW;
void acc_memcpy_device_async(void* to, void* from, size_t bytes, int queue) FERRY_NOTHROW;
/* Between the device copies of host data. The queue is the source device's. */
void acc_memcpy_d2d(void* to, void* from, size_t bytes, int to_number,
                    int from_number) FERRY_NOTHROW;
void acc_memcpy_d2d_async(void* to, void* from, size_t bytes, int to_number, int from_number,
                          int queue) FERRY_NOTHROW;

/* CUDA handles; null on other devices. */
void* acc_get_current_cuda_device(void) FERRY_NOTHROW;
void* acc_get_current_cuda_context(void) FERRY_NOTHROW;
void* acc_get_cuda_stream(int queue) FERRY_NOTHROW;
int acc_set_cuda_stream(int queue, void* stream) FERRY_NOTHROW;

/* Names from earlier versions of OpenACC */
void acc_async_wait(int queue) FERRY_NOTHROW;
void acc_async_wait_all(void) FERRY_NOTHROW;
void* acc_present_or_copyin(void* data, size_t bytes) FERRY_NOTHROW;
void* acc_present_or_create(void* data, size_t bytes) FERRY_NOTHROW;
void* acc_pcopyin(void* data, size_t bytes) FERRY_NOTHROW;
void* acc_pcreate(void* data, size_t bytes) FERRY_NOTHROW;

#ifdef __cplusplus
}
#endif

#undef FERRY_NOTHROW
#endif
