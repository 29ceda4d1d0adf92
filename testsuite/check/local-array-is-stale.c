/* The host reads one element of a local array that a kernel changed. */
#include "bugs.h"

int main(int argc, char** argv __attribute__((unused))) {
  int counts[4] = {0};
  /* named */
  ENTER(counts)
  LOOP(PRESENT(counts))
  /* named */
  for (int i = 0; i < 4; i++) counts[i] = 2;
  if (argc > 1) {
    PULL(counts)
  }
  /* reported: stale-host-read */
  const int third = counts[2];
  DELETE(counts)
  return third != 2;
}
