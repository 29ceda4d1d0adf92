// What the compilers' GPU kernels expect of a launch. A twin would run without most of it, so it is
// checked here, from the raw bytes and independently of Ferry's own declarations.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "testsuite/standin/module.hpp"

namespace standin {

struct Launch {
  const CUfunc_st* kernel;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  std::vector<std::uint64_t> parameters;
};

/// Call it when the kernel is about to run, with its context current. It leaves behind what the
/// real kernel would, so that a launch that reuses it without setting it up is caught.
void check_conventions(const Launch& launch);

/// Such a kernel has no twin: the loader runs the host image's constructors and destructors.
bool runs_structors(const Launch& launch);
}  // namespace standin
