/* What ferry/tasks.hpp calls in libferry.so, which exports no C++. Programs use that header.
 * A function that fails returns null or nonzero, and ferry_tasks_error says why. Structures that
 * start with a size only ever grow at their end. */
#ifndef FERRY_TASKS_ABI_H
#define FERRY_TASKS_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FerryGraph FerryGraph;
typedef struct FerryTask FerryTask;
typedef struct FerryTaskImage FerryTaskImage;

/* NOLINTBEGIN(performance-enum-size): this header is C too. */

/* Each task has this many bytes for its body and its result, aligned to 16. */
enum { FERRY_TASK_STORAGE_BYTES = 112 };

enum { FERRY_GRAPH_KEEPS_HISTORY = 1, FERRY_GRAPH_IGNORES_LOCALITY = 2 };
typedef struct FerryGraphOptions {
  uint32_t size;
  uint32_t flags;
  uint32_t capacity;
  uint32_t host_threads;
} FerryGraphOptions;

typedef struct FerryGraphCounts {
  uint64_t size;
  uint64_t tasks;
  uint64_t peak_tasks;
  uint64_t bytes_to_device;
  uint64_t bytes_to_host;
} FerryGraphCounts;

enum { FERRY_TASK_READS = 1, FERRY_TASK_WRITES = 2 };
/* A host range; or, if `access` is 0, a word in `bytes` for a kernel. */
typedef struct FerryTaskUse {
  const void* data;
  uint64_t bytes;
  uint64_t access;
} FerryTaskUse;

/* The body fills in the last three. */
typedef struct FerryTaskCall {
  int32_t device;
  int32_t ordinal;
  int32_t queue;
  int32_t is_on_host;
  void* stream;
  /* By use: its device address. */
  const uint64_t* pointers;
  /* With FERRY_TASK_RESPAWNS: a reference that the graph takes over, or null. */
  FerryTask* respawn_after;
  /* With FERRY_TASK_THREW. */
  void* exception;
  void (*destroy_exception)(void*);
} FerryTaskCall;

enum { FERRY_TASK_RETURNED, FERRY_TASK_THREW, FERRY_TASK_RESPAWNS };
enum {
  FERRY_TASK_ON_HOST,
  FERRY_TASK_CALLABLE,
  FERRY_TASK_KERNEL,
  FERRY_TASK_OPENACC,
  FERRY_TASK_OPENMP,
  FERRY_TASK_PREFETCH
};

/* NOLINTEND(performance-enum-size) */

typedef struct FerryTaskRequest {
  uint32_t size;
  uint32_t kind;
  /* 0 is high, 2 is low. */
  uint32_t priority;
  /* Negative for any. */
  int32_t device;
  const char* name;
  const char* file;
  uint32_t line;
  uint32_t after_count;
  FerryTask* const* after;
  uint64_t use_count;
  const FerryTaskUse* uses;
  /* Both may be null. `run` is called with no call if the body is only to be destroyed. */
  int (*run)(void* storage, FerryTaskCall* call);
  void (*destroy)(void* storage);
  /* For a kernel, whose name is the task's. */
  FerryTaskImage* image;
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t shared_bytes;
} FerryTaskRequest;

const char* ferry_tasks_error(void);

FerryGraph* ferry_graph_open(const FerryGraphOptions* options);
void ferry_graph_close(FerryGraph* graph);
int ferry_graph_wait(FerryGraph* graph, uint64_t* failed_tasks);
void ferry_graph_count(FerryGraph* graph, FerryGraphCounts* counts);
int ferry_graph_write_dot(FerryGraph* graph, void (*write)(void* context, const char* text),
                          void* context);
FerryTaskImage* ferry_graph_load(FerryGraph* graph, const void* image, size_t bytes);
FerryTask* ferry_graph_after_queue(FerryGraph* graph, int async, int device, const char* file,
                                   uint32_t line);

/* The caller gets one reference. If submitting fails, the storage stays the caller's to destroy. */
FerryTask* ferry_task_create(FerryGraph* graph, void** storage);
int ferry_task_submit(FerryTask* task, const FerryTaskRequest* request);
void ferry_task_retain(FerryTask* task);
void ferry_task_release(FerryTask* task);
int ferry_task_is_done(const FerryTask* task);
/* Nonzero also if the task has failed; then `exception` is what a body threw, if one did. */
int ferry_task_wait(FerryTask* task, void** exception);
int ferry_task_hold_queue(FerryTask* task, int async, int device);

#ifdef __cplusplus
}
#endif

#endif
