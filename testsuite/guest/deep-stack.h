#ifndef DEEP_STACK_H
#define DEEP_STACK_H

/* Touches a page at a time from the top, so that it cannot step over a guard. Returns 1. */
#ifdef _OPENACC
#pragma acc routine seq
#endif
static int take_stack(int mebibytes) {
  const long bytes = ((long)mebibytes << 20) + 1;
  volatile char automatic[bytes];
  for (long place = bytes - 1; place >= 0; place -= 4096) automatic[place] = 1;
  return automatic[0];
}

#endif
