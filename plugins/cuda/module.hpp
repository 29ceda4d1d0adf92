// Cubins and PTX: whether a GPU can run them, and loading them.
#pragma once

#include <cuda.h>
#include <ferry/plugin.h>

namespace ferry::cuda {

/// Throws FERRY_NOT_FOUND unless a GPU of this architecture, 90 for sm_90, can run the image.
void check_image(const FerryImageSource& source, unsigned architecture);

/// Into the current context.
CUmodule load_module(const FerryImageSource& source);

}  // namespace ferry::cuda
