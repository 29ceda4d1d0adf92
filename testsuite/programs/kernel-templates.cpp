// Launches kernel templates: its own and a library's. Each call has a count of launches of its own.
// With an argument it makes a mistake inside the library.
#include "kernel-templates.hpp"

#include "check.h"

template <class Body>
[[gnu::noinline]] void own_each(int count, double* values, Body body) {
  /* own_each */
#pragma omp target teams distribute parallel for map(tofrom : values[0 : count]) firstprivate(body)
  for (int index = 0; index < count; index++) values[index] = body(values[index]);
}

int main(int argc, char** /*argv*/) {
  constexpr int count = 100;
  double values[count] = {};
  if (argc > 1) library::send(values, count / 2);
  /* first */
  library::each(count, values, Shift{1});
  for (int pass = 0; pass < 2; pass++) own_each(count, values, Shift{1});
  for (int pass = 0; pass < 3; pass++) own_each(count, values, Scale{2});
  /* second */
  for (int pass = 0; pass < 4; pass++) library::each(count, values, Shift{1});
  for (int pass = 0; pass < 5; pass++) CHECK(solve(count, values) > 0);
  /* third */
  for (int pass = 0; pass < 6; pass++) library::each_inline(count, values, Shift{1});
  /* fourth */
  for (int pass = 0; pass < 7; pass++) library::each_inline(count, values, Scale{1});
  /* fifth */
  for (int pass = 0; pass < 8; pass++) library::each_inline(count, values, Shift{1});
  CHECK(values[9] == 910);
  return 0;
}
