// The inside of a library of kernel templates.
#pragma once

namespace library {

template <class Body>
struct Loop {
  [[gnu::noinline]] static void execute(int count, double* values, Body body) {
    /* execute */
#pragma omp target teams distribute parallel for map(tofrom : values[0 : count]) firstprivate(body)
    for (int index = 0; index < count; index++) values[index] = body(values[index]);
  }
};

}  // namespace library
