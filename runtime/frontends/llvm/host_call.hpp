// How a device that runs host code calls one of Clang's kernels.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/frontends/llvm/image_program.hpp"

namespace ferry::clang {

FerryHostCall host_call_for(const Device& device, const Convention& convention,
                            const KernelArguments& arguments);

}  // namespace ferry::clang
