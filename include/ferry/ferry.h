/* What Ferry offers beyond OpenACC and OpenMP. */
#ifndef FERRY_FERRY_H
#define FERRY_FERRY_H

#ifdef __cplusplus
extern "C" {
#endif

/* Prints each device's present table, queued work, pool and totals on stderr. */
void ferry_dump(void);

/* Prints the queued work that has not finished, for every device, on stderr. It does not wait for
 * that work, so it can be called from a debugger to see what a program is stuck on. */
void ferry_dump_queues(void);

#ifdef __cplusplus
}
#endif

#endif
