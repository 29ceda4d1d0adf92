// Loading cubins and PTX.
#pragma once

#include <ferry/plugin.h>

#include <optional>
#include <string>

#include "plugins/cuda/driver_api.hpp"

namespace ferry::cuda {

struct JitOptions {
  /// Empty if there is to be none.
  std::string cache_directory;
  /// Nothing leaves it to the driver.
  std::optional<unsigned> level;
};

/// Into the current context.
CUmodule load_module(const FerryImageSource& source, unsigned architecture, const JitOptions& jit);

}  // namespace ferry::cuda
