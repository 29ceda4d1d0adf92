/* After a region has run, neither the real libomptarget nor LLVM is in the process. */
#include <string.h>

#include "check.h"

int main(void) {
  require_separate_memory();
  FILE* maps = fopen("/proc/self/maps", "r");
  CHECK(maps);
  int ferry = 0;
  for (char line[4096]; fgets(line, sizeof line, maps);) {
    ferry |= strstr(line, "libferry.so") != NULL;
    CHECK(!strstr(line, "libLLVM"));
    CHECK(!strstr(line, "/libomptarget.so") || strstr(line, "/ferry/stubs/"));
  }
  fclose(maps);
  return !ferry;
}
