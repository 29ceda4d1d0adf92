// Whether a GPU can run a cubin or PTX.
#pragma once

#include <ferry/plugin.h>

namespace ferry::cuda {

/// Throws FERRY_NOT_FOUND unless a GPU of this architecture, 90 for sm_90, can run the image.
void check_image(const FerryImageSource& source, unsigned architecture);

}  // namespace ferry::cuda
