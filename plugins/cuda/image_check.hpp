// Whether a GPU can run a cubin or PTX.
#pragma once

#include <ferry/plugin.h>

#include <optional>

namespace ferry::cuda {

/// Throws FERRY_NOT_FOUND unless a GPU of this architecture, 90 for sm_90, can run the image.
/// With no architecture, any of NVIDIA's will do.
void check_image(const FerryImageSource& source, std::optional<unsigned> architecture);

}  // namespace ferry::cuda
