// A library whose kernels are templates, as Kokkos's are.
#pragma once

#include "detail/loop.hpp"

namespace library {

template <class Body>
void each(int count, double* values, Body body) {
  Loop<Body>::execute(count, values, body);
}

template <class Body>
[[gnu::always_inline]] inline void each_inline(int count, double* values, Body body) {
  /* each_inline */
#pragma omp target map(tofrom : values[0 : count]) firstprivate(body)
  for (int index = 0; index < count; index++) values[index] = body(values[index]);
}

inline void send(double* values, int count) {
#pragma omp target enter data map(to : values[0 : count])
}

}  // namespace library
