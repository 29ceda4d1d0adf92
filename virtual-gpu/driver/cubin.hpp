// Gets the PTX out of an image.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace virtual_gpu::driver {

/// The Driver API passes images without their sizes.
std::span<const std::byte> image_at(const void* start);

/// The image is PTX, or a cubin that holds its PTX. Throws Failure if it is neither.
std::string ptx_of(std::span<const std::byte> image);

}  // namespace virtual_gpu::driver
