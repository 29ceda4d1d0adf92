/* A mistake: the update is longer than the mapping. */
int main(int argc, char** argv) {
  (void)argv;
  int values[16] = {0};
  struct {
    int* cells;
  } holder = {values};
#pragma acc enter data copyin(values[0 : 8])
#pragma acc update self(holder.cells[4 : 4 + argc])
  return values[0];
}
