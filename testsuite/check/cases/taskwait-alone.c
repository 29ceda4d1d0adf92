/* The checker defines all that this uses of libgomp, so the linker may drop that. */
int main(void) {
  int value = 1;
#pragma omp target map(tofrom : value) nowait
  value += 1;
#pragma omp taskwait
  return value != 2;
}
