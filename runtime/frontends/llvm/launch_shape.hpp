// Grids and blocks for Clang's GPU kernels.
#pragma once

#include "runtime/device/launch/program.hpp"
#include "runtime/frontends/llvm/abi.hpp"
#include "runtime/settings/settings.hpp"

namespace ferry::clang {

struct Shape {
  Extents grid;
  Extents block;
  /// See Leeway.
  std::uint32_t most_blocks = 0;
};

Shape choose_shape(const KernelArguments& arguments, const KernelEnvironment& environment,
                   const FerryKernelInfo& kernel, const FerryDeviceInfo& device,
                   LeagueBounds bounds = {});

}  // namespace ferry::clang
