// A header of the user's own, which calls the library.
#pragma once

#include "kernel-library/library.hpp"

struct Shift {
  double by;
  double operator()(double value) const { return value + by; }
};

struct Scale {
  double by;
  double operator()(double value) const { return value * by; }
};

[[gnu::noinline]] inline double solve(int count, double* values) {
  /* solve */
  library::each(count, values, Scale{2});
  return values[0];
}
