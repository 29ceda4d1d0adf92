/* OpenACC 3.3, 2.6.8 and 2.7.2: a clause on s.p[0:n] maps the pointee and not the pointer, so the
   struct may be mapped afterwards and attached. GCC adds the members itself. */
#include <openacc.h>

#include "check.h"

struct pair {
  int *left, *right;
};
struct counted {
  int count;
  int* cells;
};

static void members_cover_the_struct(void) {
  int left[4] = {0}, right[4] = {0, 0, 0, 7};
  struct pair s = {left, right};
#pragma acc enter data copyin(s.left[0 : 4], s.right[0 : 4])
#if __GNUC__ == 12
#pragma acc enter data copyin(s) attach(s.left, s.right)
#else
/* Later versions refuse the two in one directive. */
#pragma acc enter data copyin(s)
#pragma acc enter data attach(s.left, s.right)
#endif
#pragma acc serial present(s)
  s.left[3] = s.right[3];
#pragma acc exit data detach(s.left, s.right)
#pragma acc exit data delete (s)
  want("struct present after its exit", acc_is_present(&s, 1), 0);
#pragma acc exit data copyout(s.left[0 : 4], s.right[0 : 4])
  want("cell", left[3], 7);
}

static void pointee_leaves_first(void) {
  int cells[4] = {0};
  struct counted s = {3, cells};
#pragma acc enter data copyin(s.cells[0 : 4])
#pragma acc enter data copyin(s)
#pragma acc serial present(s.cells[0 : 4], s.count)
  s.cells[s.count++] = 5;
#pragma acc exit data copyout(s.cells[0 : 4])
  want("struct present after its pointee's exit", acc_is_present(&s, sizeof s), 1);
#pragma acc exit data copyout(s)
  want("cell", cells[3], 5);
  want("member", s.count, 4);
  want("host's pointer intact", s.cells == cells, 1);
}

int main(void) {
  members_cover_the_struct();
  pointee_leaves_first();
  return bad;
}
