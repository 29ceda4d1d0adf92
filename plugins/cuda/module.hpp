// Cubins and PTX: whether a GPU can run them, and loading them.
#pragma once

#include <cuda.h>
#include <ferry/plugin.h>
#include <string>

namespace ferry::cuda {

/// Throws FERRY_NOT_FOUND unless a GPU of this architecture, 90 for sm_90, can run the image.
void check_image(const FerryImageSource& source, unsigned architecture);

/// Into the current context. `cache_directory` may be empty.
CUmodule load_module(const FerryImageSource& source, unsigned architecture,
                     const std::string& cache_directory);

}  // namespace ferry::cuda
