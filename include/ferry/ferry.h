/* What Ferry offers beyond OpenACC and OpenMP. */
#ifndef FERRY_FERRY_H
#define FERRY_FERRY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prints each device's present table, queued work, pool and totals on stderr. */
void ferry_dump(void);

/* Prints the queued work that has not finished, for every device, on stderr. It does not wait for
 * that work, so it can be called from a debugger to see what a program is stuck on. */
void ferry_dump_queues(void);

/* Names what this thread does from here to the matching pop, in the profile, the trace and NVTX.
 * Ranges nest, and the name is copied. Neither call waits for queued work. */
void ferry_range_push(const char* name);
void ferry_range_pop(void);

/* Advice matters under --oversubscribe. Devices have the numbers that OpenACC and OpenMP give them.
 */
enum {
  /* Start to fetch it, if that need not wait for a kernel. */
  FERRY_ADVISE_PREFETCH = 1,
  /* Evict it last from this device and first from all others, and run its tasks here. */
  FERRY_ADVISE_PREFER_DEVICE = 2,
  FERRY_ADVISE_RECENTLY_USED = 3,
  /* A promise that kernels do not write it, so that evicting it copies nothing. Updates may. */
  FERRY_ADVISE_READ_ONLY = 4,
  FERRY_ADVISE_WRITABLE = 5,
  /* Keep it on the device. It is a fatal error if it does not fit. */
  FERRY_ADVISE_PIN = 6,
  /* Also undoes a preference, and the pin that comes with asking for its device address. */
  FERRY_ADVISE_UNPIN = 7
};
/* For FERRY_ADVISE_PREFER_DEVICE: evict it first everywhere. */
enum { FERRY_NO_DEVICE = -1 };

/* Advises on each mapping that overlaps the bytes, as a whole, until it is unmapped. All advice
 * but that on writing also covers what is attached to it. Returns 0 if nothing there is present. */
int ferry_advise(const void* data, size_t bytes, int advice, int device);

/* Device memory for library calls on the OpenACC queue `async`, or on this thread for
 * acc_async_sync. It stays the same until more is asked for; the old memory then outlasts the work
 * that is queued. 0 bytes give it up. Returns null if there is no room. */
void* ferry_workspace(size_t bytes, int async, int device);

/* Waits for the device's work, and gives all idle memory back to the driver. */
void ferry_trim(int device);

#ifdef __cplusplus
}

namespace ferry {

/* A named range that lasts for a scope. */
class ScopedRange {
 public:
  explicit ScopedRange(const char* name) { ferry_range_push(name); }
  ScopedRange(const ScopedRange&) = delete;
  ScopedRange& operator=(const ScopedRange&) = delete;
  ~ScopedRange() { ferry_range_pop(); }
};

} /* namespace ferry */
#endif

#endif
