// Feeds arbitrary bytes to the virtual GPU.
#pragma once

#include <cstddef>
#include <span>

namespace ferry::test {

/// The image is PTX or a cubin. What links is also run for a while, and must at worst fault.
void fuzz_gpu_image(std::span<const std::byte> image);

}  // namespace ferry::test
