// Loading cubins and PTX.
#pragma once

#include <ferry/plugin.h>

#include <string>

#include "plugins/cuda/driver_api.hpp"

namespace ferry::cuda {

/// Into the current context. `cache_directory` may be empty.
CUmodule load_module(const FerryImageSource& source, unsigned architecture,
                     const std::string& cache_directory);

}  // namespace ferry::cuda
