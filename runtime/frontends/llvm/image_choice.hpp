// Which of a program's images a device gets.
#pragma once

#include <ferry/plugin.h>

#include <span>
#include <string>

#include "runtime/device/backend/plugin.hpp"
#include "runtime/frontends/llvm/bitcode/toolchain.hpp"

namespace ferry::clang {

/// A cubin, or bitcode for such a GPU.
bool is_for_nvidia(FerryBytes image);

struct ImageChoice {
  /// Null if none will do.
  const FerryBytes* image = nullptr;
  /// Why none will do.
  std::string obstacle{};
};

/// Machine code comes before bitcode, which is not compiled yet.
ImageChoice choose_image(std::span<const FerryBytes> images, const Plugin& plugin, int ordinal,
                         const bitcode::Toolchain& toolchain);

}  // namespace ferry::clang
