// Turns a bitcode image into PTX for one device: from the kernel cache, or else by the helper.
#pragma once

#include <ferry/plugin.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "runtime/frontends/llvm/bitcode/toolchain.hpp"
#include "runtime/frontends/llvm/gpu_symbol.hpp"

namespace ferry::clang::bitcode {

struct Ptx {
  std::string text;
  std::vector<GpuSymbol> variables;
  bool was_cached = false;
};

/// The image and the device are NVIDIA's. Throws if it does not compile or link.
Ptx compile(std::span<const std::byte> image, const FerryDeviceInfo& device,
            const Toolchain& toolchain);

}  // namespace ferry::clang::bitcode
