// Loading cubins and PTX.
#pragma once

#include <cuda.h>
#include <ferry/plugin.h>
#include <string>

namespace ferry::cuda {

/// Into the current context. `cache_directory` may be empty.
CUmodule load_module(const FerryImageSource& source, unsigned architecture,
                     const std::string& cache_directory);

}  // namespace ferry::cuda
