// An x86-64 image with Flang's kernels, and the executable or library that holds it.
#pragma once

#include "runtime/device/launch/loaded_program.hpp"
#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::flang {

// Both leave any other image alone.

/// As the image is registered.
void register_host_image(FerryBytes image, const clang::Descriptor& holder);

/// Once it is loaded, and before it runs. It calls some functions of libomp's that must know of
/// Ferry's teams and loops.
void prepare_host_image(LoadedProgram& target, FerryBytes image);

}  // namespace ferry::flang
