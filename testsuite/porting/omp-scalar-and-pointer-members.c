/* One construct maps a scalar member and a section behind a pointer member. That is valid, but
   GCC 12 leaves the pointer out, and its kernel faults. */
struct table {
  double* values;
  long length;
  int factor;
};

int main(void) {
  double values[100], out[100];
  for (int i = 0; i < 100; i++) values[i] = i;
  struct table t = {values, 100, 3};
#pragma omp target teams distribute parallel for map(to : t.factor) map(to : t.values[0 : 100]) \
    map(from : out)
  for (int i = 0; i < 100; i++) out[i] = t.factor * t.values[i];
  return out[99] != 297;
}
