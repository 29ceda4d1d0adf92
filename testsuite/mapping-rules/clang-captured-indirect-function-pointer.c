/* OpenMP 5.2, 7.8.3: a call through a pointer to an `indirect` function runs the device's version.
   The region captures this pointer, so the runtime sees it and can translate it. */
int level = 1;
#pragma omp declare target to(level)

int read_level(void) { return level; }
#pragma omp declare target to(read_level) indirect

int main(void) {
  int (*reader)(void) = read_level, seen = 0;
  level = 2;
#pragma omp target map(from : seen)
  seen = reader();
  return seen != 1;
}
