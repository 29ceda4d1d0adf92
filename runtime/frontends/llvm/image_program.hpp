// The device images that Clang embeds in an executable or library, and their entries.
#pragma once

#include <memory>

#include "runtime/device/program.hpp"
#include "runtime/frontends/llvm/abi.hpp"

namespace ferry::clang {

/// The `convention` of its kernels is a KernelEnvironment, all zero where the image has none.
std::shared_ptr<const Program> make_program(const Descriptor& descriptor);

}  // namespace ferry::clang
