/* The interface between Ferry and a device plugin. docs/plugins.md says how to write one.
 *
 * A plugin is a shared library, ferry-plugin-NAME.so, that exports ferry_plugin_query. It never
 * throws, prints or exits. Any thread may call it at any time, but only one at a time adds work to
 * a given queue. Structures that start with a size only ever grow at their end. */
#ifndef FERRY_PLUGIN_H
#define FERRY_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FERRY_PLUGIN_VERSION 1

typedef enum FerryStatus {
  FERRY_OK = 0,
  FERRY_NOT_READY = 1,
  FERRY_NOT_FOUND = 2,
  FERRY_OUT_OF_MEMORY = 3,
  FERRY_FAILED = 4,
  /* An earlier kernel has failed, which is no fault of this call's. */
  FERRY_KERNEL_FAILED = 5
} FerryStatus;

typedef uint64_t FerryAddress;
typedef struct FerryDevice FerryDevice;
typedef struct FerryImage FerryImage;
typedef struct FerryKernel FerryKernel;
typedef struct FerryQueue FerryQueue;
typedef struct FerryFence FerryFence;
typedef struct FerryStamp FerryStamp;

typedef struct FerryPluginOptions {
  uint32_t size;
  /* How many devices a plugin offers if it makes them up. */
  uint32_t emulated_devices;
  /* Each kernel thread's stack, and the heap behind malloc in kernels; 0 keeps the default. */
  uint64_t kernel_stack_bytes;
  uint64_t kernel_heap_bytes;
  /* For tests. If not 0, a plugin may poison new memory and delay work, as this seed decides. */
  uint64_t disturb_seed;
  /* Where the plugin may keep what it compiles; null if nowhere. It need not exist yet, and
   * the text lasts only for the call. */
  const char* cache_directory;
  /* If not null, a library to use in place of the vendor's driver: one that runs the device's code
   * on the CPU. The text lasts only for the call. */
  const char* virtual_driver;
  /* If the first is not 0, how far to optimise what the plugin compiles: from 0 to 4. */
  uint32_t has_jit_level;
  uint32_t jit_level;
} FerryPluginOptions;

/* The caller zeroes it and sets the size. */
typedef struct FerryDeviceInfo {
  uint32_t size;
  /* Its acc_device_t. */
  int32_t openacc_type;
  char name[128];
  char vendor[32];
  char driver[32];
  /* As compilers spell it: "sm_90", "x86_64". */
  char architecture[32];
  uint64_t memory_bytes;
  /* Whether it can launch the process's own functions. */
  uint32_t runs_host_code;
  /* The next eight describe a GPU, and are 0 elsewhere. */
  uint32_t multiprocessors;
  uint32_t warp_size;
  uint32_t clock_khz;
  uint32_t max_grid_blocks;
  uint32_t max_block_threads;
  uint32_t multiprocessor_threads;
  uint32_t multiprocessor_blocks;
  uint32_t multiprocessor_registers;
  /* Tells the device from all others, as text; empty if there is no such thing. */
  char uid[64];
  /* Whether its kernels can use any of the process's memory. */
  uint32_t reaches_host_memory;
  /* Whether a blocking queue has done each piece of work by the time that the call returns. */
  uint32_t finishes_at_once;
} FerryDeviceInfo;

typedef enum FerryImageFormat {
  /* One linked ELF file: a shared object or a cubin. */
  FERRY_IMAGE_ELF = 1,
  /* PTX objects that are yet to be linked, each with its terminating zero. */
  FERRY_IMAGE_PTX = 2
} FerryImageFormat;

typedef struct FerryBytes {
  const void* data;
  size_t size;
} FerryBytes;

typedef struct FerryImageSource {
  FerryImageFormat format;
  uint32_t part_count;
  const FerryBytes* parts;
} FerryImageSource;

/* The caller zeroes it and sets the size. The rest is 0 except on a GPU. */
typedef struct FerryKernelInfo {
  uint32_t size;
  uint32_t max_block_threads;
  uint32_t thread_registers;
} FerryKernelInfo;

/* How a device that runs host code calls a kernel; other devices ignore it. */
typedef struct FerryHostCall {
  /* If not null, it is launched instead of a kernel from an image. */
  void (*function)(void);
  /* If not null, it is called where the kernel runs, and must call kernel(kernel_data) once. */
  void (*wrapper)(void (*kernel)(void*), void* kernel_data, uint64_t context);
  uint64_t context;
  /* The kernel must run on a thread that belongs to the queue, never on the caller's. */
  uint32_t own_thread;
} FerryHostCall;

/* The plugin copies all of it, parameters included, before the call returns. */
typedef struct FerryLaunch {
  uint32_t size;
  uint32_t parameter_count;
  const uint64_t* parameters;
  FerryKernel* kernel;
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t shared_bytes;
  FerryHostCall host;
} FerryLaunch;

typedef enum FerryQueueKind {
  /* Calls return without waiting for the work. */
  FERRY_QUEUE_ASYNCHRONOUS = 0,
  /* The caller is going to wait, so the plugin may do the work at once. */
  FERRY_QUEUE_BLOCKING = 1,
  /* Asynchronous, and no code but Ferry's counts on its order, so a thread of the plugin's may
   * hand its work to the device later. */
  FERRY_QUEUE_BACKGROUND = 2
} FerryQueueKind;

typedef struct FerryPlugin {
  uint32_t version;
  uint32_t size;

  /* Why this thread's last call failed. */
  const char* (*last_error)(void);
  /* Called first. FERRY_NOT_FOUND means that this machine has no such device or driver. */
  FerryStatus (*initialize)(const FerryPluginOptions* options, int* device_count);
  FerryStatus (*describe_device)(int ordinal, FerryDeviceInfo* info);
  /* FERRY_NOT_FOUND, with the reason, if the device cannot run the image. */
  FerryStatus (*check_image)(int ordinal, const FerryImageSource* source);
  FerryStatus (*open_device)(int ordinal, FerryDevice** device);
  /* All that was made on the device has been freed by then. */
  FerryStatus (*close_device)(FerryDevice* device);

  /* Addresses are multiples of 256. No queued work uses memory when it is freed. */
  FerryStatus (*allocate)(FerryDevice* device, size_t bytes, FerryAddress* address);
  FerryStatus (*release)(FerryDevice* device, FerryAddress address, size_t bytes);
  /* Host memory that the device copies from at full speed; aligned and freed likewise. */
  FerryStatus (*allocate_staging)(FerryDevice* device, size_t bytes, void** memory);
  FerryStatus (*release_staging)(FerryDevice* device, void* memory, size_t bytes);

  FerryStatus (*load_image)(FerryDevice* device, const FerryImageSource* source,
                            FerryImage** image);
  FerryStatus (*unload_image)(FerryDevice* device, FerryImage* image);
  /* Both give FERRY_NOT_FOUND for a name that the image lacks. */
  FerryStatus (*find_kernel)(FerryDevice* device, FerryImage* image, const char* name,
                             FerryKernel** kernel, FerryKernelInfo* info);
  FerryStatus (*find_global)(FerryDevice* device, FerryImage* image, const char* name,
                             FerryAddress* address, size_t* bytes);

  /* A queue does its work in order. Host memory that it copies stays valid until that is done. */
  FerryStatus (*create_queue)(FerryDevice* device, FerryQueueKind kind, FerryQueue** queue);
  FerryStatus (*destroy_queue)(FerryQueue* queue);
  FerryStatus (*upload)(FerryQueue* queue, FerryAddress to, const void* from, size_t bytes);
  FerryStatus (*download)(FerryQueue* queue, void* to, FerryAddress from, size_t bytes);
  FerryStatus (*copy)(FerryQueue* queue, FerryAddress to, FerryAddress from, size_t bytes);
  FerryStatus (*launch)(FerryQueue* queue, const FerryLaunch* launch);
  /* Both cover the work added before the call; query_queue gives FERRY_NOT_READY while it runs. */
  FerryStatus (*wait_queue)(FerryQueue* queue);
  FerryStatus (*query_queue)(FerryQueue* queue);

  /* A fence marks the end of the work that a queue had when it was last recorded, by any thread.
   * await_fence holds later work of `queue` back until then; the fence is free again at once. */
  FerryStatus (*create_fence)(FerryDevice* device, FerryFence** fence);
  FerryStatus (*destroy_fence)(FerryDevice* device, FerryFence* fence);
  FerryStatus (*record_fence)(FerryFence* fence, FerryQueue* queue);
  FerryStatus (*await_fence)(FerryQueue* queue, FerryFence* fence);

  /* The rest is optional: null, or beyond `size`. */

  /* Between the two, this thread runs no code but Ferry's and the plugin's. They nest. */
  void (*begin_calls)(void);
  void (*end_calls)(void);
  FerryStatus (*free_memory)(FerryDevice* device, uint64_t* bytes);
  /* Whether the user has made the host range as good as staging memory. */
  int (*is_pinned)(FerryDevice* device, const void* memory, size_t bytes);
  /* For a device that runs host code, which names globals by their host address. From now on that
   * is the variable's device address too, and copies and host functions see the device's value. */
  FerryStatus (*adopt_variable)(FerryDevice* device, void* variable, size_t bytes);
  FerryStatus (*drop_variable)(FerryDevice* device, void* variable);
  /* The vendor's own handles: a CUdevice*, a CUcontext and a CUstream, for example. */
  void* (*native_device)(FerryDevice* device);
  void* (*native_context)(FerryDevice* device);
  void* (*native_queue)(FerryQueue* queue);
  /* From now on the queue's work goes to a native queue that the user owns, after what it had
   * before. What that native queue holds now counts as the queue's work too. Only adding work
   * may touch it: the user is free to destroy it once no more is added. */
  FerryStatus (*follow_native_queue)(FerryQueue* queue, void* native);

  /* Returns once the work that the fence marks is done; at once if it was never recorded. */
  FerryStatus (*wait_fence)(FerryFence* fence);

  /* A stamp notes the device's time when a queue gets to it. The interval is FERRY_NOT_READY until
   * both have been reached. A stamp is not recorded again, or destroyed, before that. */
  FerryStatus (*create_stamp)(FerryDevice* device, FerryStamp** stamp);
  FerryStatus (*destroy_stamp)(FerryStamp* stamp);
  FerryStatus (*record_stamp)(FerryStamp* stamp, FerryQueue* queue);
  FerryStatus (*stamp_interval)(FerryStamp* first, FerryStamp* second, int64_t* nanoseconds);

  /* For --oversubscribe: addresses that stay while the memory behind them comes and goes. Sizes
   * are multiples of the page size. A reservation is backed and unbacked whole, and is unbacked
   * when it is given up. No queued work uses memory when it is taken away. */
  FerryStatus (*page_size)(FerryDevice* device, size_t* bytes);
  FerryStatus (*reserve)(FerryDevice* device, size_t bytes, FerryAddress* address);
  FerryStatus (*unreserve)(FerryDevice* device, FerryAddress address, size_t bytes);
  FerryStatus (*back)(FerryDevice* device, FerryAddress address, size_t bytes);
  FerryStatus (*unback)(FerryDevice* device, FerryAddress address, size_t bytes);
  /* A faster unback of `from` and back of `to`. On failure neither has happened. */
  FerryStatus (*move_backing)(FerryDevice* device, FerryAddress to, FerryAddress from,
                              size_t bytes);

  /* Makes the device the one that the vendor's libraries use on this thread, which is Ferry's own.
   */
  FerryStatus (*make_current)(FerryDevice* device);

  /* A faster copy and wait_queue, for staging memory and a queue that has just been waited for. */
  FerryStatus (*upload_and_wait)(FerryQueue* queue, FerryAddress to, const void* from,
                                 size_t bytes);
  FerryStatus (*download_and_wait)(FerryQueue* queue, void* to, FerryAddress from, size_t bytes);

  /* Like make_current, for a thread of the program's, whose own choice stays if it has made one.
   * Every directive calls it, so it must be quick when there is nothing to do. */
  FerryStatus (*attach_thread)(FerryDevice* device);

  /* The host's range is about to be unmapped, so no device may touch the adopted variables in it
   * again. They are dropped later. It must not wait for kernels: the dynamic loader is locked. */
  void (*abandon_variables)(void* begin, size_t bytes);

  /* Like allocate, for memory that the host can use at the same address. `release` frees it. Leave
   * it null if that is true of all the device's memory. */
  FerryStatus (*allocate_shared)(FerryDevice* device, size_t bytes, FerryAddress* address);

  /* Like copy, from another of the plugin's devices, on which the work that writes there is done.
   * Neither range is in a reservation. */
  FerryStatus (*copy_from_peer)(FerryQueue* queue, FerryAddress to, FerryDevice* source,
                                FerryAddress from, size_t bytes);
} FerryPlugin;

/* The table must outlive every call. `runtime_version` is Ferry's FERRY_PLUGIN_VERSION. */
__attribute__((visibility("default"))) const FerryPlugin* ferry_plugin_query(
    uint32_t runtime_version);

#ifdef __cplusplus
}
#endif

#endif
