// Data that a static object maps before main is present in main.
#include "check.h"

struct Field {
  int cells[4] = {1, 2, 3, 4};
  Field() noexcept {
#pragma acc enter data copyin(this[0 : 1])
    cells[3] = -1;
  }
};
static Field field;

int main() {
  int seen = 0;
#pragma acc parallel num_gangs(1) present(field) copyout(seen)
  seen = field.cells[3];
  want("device value", seen, 4);
  return bad;
}
