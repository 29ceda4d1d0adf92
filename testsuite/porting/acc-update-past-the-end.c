/* A mistake: the update is longer than the mapping. */
int main(void) {
  int values[16] = {0};
  struct {
    int* cells;
  } holder = {values};
#pragma acc enter data copyin(values[0 : 8])
#pragma acc update self(holder.cells[4 : 5])
  return values[0];
}
