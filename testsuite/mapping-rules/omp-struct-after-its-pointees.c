/* OpenMP 5.2, 5.8.3: map(s.p[0:n]) maps the pointee and not the pointer, so what holds the pointer
   may be mapped afterwards. Clang 19 adds the pointers itself, and all that lies between them. */
#include <omp.h>

#include "check.h"

struct pair {
  int* left;
  int weight;
  int* right;
};

int main(void) {
  int left[4] = {0}, right[4] = {0, 0, 0, 7}, weight = 0;
  struct pair s = {left, 3, right};
#pragma omp target enter data map(to : s.left[0 : 4], s.right[0 : 4])
#pragma omp target enter data map(to : s)
#pragma omp target map(from : weight)
  weight = s.weight++;
  want("member between the pointers", weight, 3);
#pragma omp target exit data map(from : s.left[0 : 4], s.right[0 : 4])
  want("struct present after its pointees' exit",
       omp_target_is_present(&s, omp_get_default_device()), 1);
#pragma omp target exit data map(from : s)
  want("member that came back", s.weight, 4);

  int *rows[2] = {left, right}, **table = rows;
#pragma omp target enter data map(to : table[1][0 : 4])
#pragma omp target enter data map(to : table[0 : 2])
  want("table present", omp_target_is_present((void*)rows, omp_get_default_device()), 1);
#pragma omp target exit data map(release : table[0 : 2])
#pragma omp target exit data map(release : table[1][0 : 4])
  want("row still present", omp_target_is_present(right, omp_get_default_device()), 0);
  return bad;
}
