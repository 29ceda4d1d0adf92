// An x86-64 image with Flang's kernels. It calls some functions of libomp's that must know of
// Ferry's teams and loops. Exporting those names would reach every program, so the image's own
// imports are redirected instead.
#pragma once

#include "runtime/binary/elf_view.hpp"
#include "runtime/device/launch/loaded_program.hpp"

namespace ferry::flang {

/// Once it is loaded, and before it runs. Leaves an image without such kernels alone.
void prepare_host_image(LoadedProgram& target, const ElfView& image);

}  // namespace ferry::flang
