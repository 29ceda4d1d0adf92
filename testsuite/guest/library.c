/* A library whose `declare target` variable starts as VALUE. */
#ifndef VALUE
#define VALUE 3
#endif

#pragma omp declare target
int factor = VALUE;
#pragma omp end declare target

int count(void);
int run(void);

/* Returns the device's value, and adds one to it. */
int count(void) {
  int result = 0;
#pragma omp target map(from : result)
  result = factor++;
  return result;
}

/* Likewise, after a change that is never sent. */
int run(void) {
  factor = 100;
  return count();
}
