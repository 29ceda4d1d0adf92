/* Its reduction clause is missing. docs/checking.md finds that. */
#include <stdio.h>

int main(void) {
  static double mass[10000];
  double total = 0;
  for (int i = 0; i < 10000; i++) mass[i] = 1;

#pragma acc parallel loop copyin(mass) copy(total)
  for (int i = 0; i < 10000; i++) total += mass[i];

  printf("%g\n", total);
}
