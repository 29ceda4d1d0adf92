// Runs a GPU kernel's host twin: the same region, compiled for the host.
#pragma once

#include <cstdint>
#include <vector>

#include "testsuite/standin/module.hpp"

namespace standin {

/// GCC's twin is in the program itself. Clang's is in an x86-64 image: the program's, or that of
/// the file that STANDIN_TWIN names, which was built from the same source file.
void run_twin(const CUfunc_st& kernel, std::vector<std::uint64_t> parameters);

}  // namespace standin
