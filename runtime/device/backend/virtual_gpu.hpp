// The device `virtual` is the CUDA plugin over a driver of Ferry's own, which runs PTX on the CPU.
#pragma once

#include <ferry/plugin.h>

#include <string_view>

namespace ferry::virtual_gpu {

inline constexpr std::string_view device_name = "virtual";
/// What its driver calls it, also where that stands in for NVIDIA's.
inline constexpr std::string_view model_name = "Ferry virtual GPU";
/// Below a directory of plugins.
inline constexpr std::string_view driver_file = "virtual/libcuda.so.1";
inline constexpr const char* device_count_variable = "FERRY_VIRTUAL_DEVICES";
/// `ferry cc --check --device virtual` defines it, and so chooses the program's device.
inline constexpr const char* checked_build_symbol = "ferry_check_on_virtual_gpu";

/// Whether the image is a cubin with machine code alone, which the virtual GPU cannot run.
bool lacks_ptx(const FerryImageSource& image);
inline constexpr const char* without_ptx =
    "its cubin holds no PTX, which Clang keeps only with -Xcuda-ptxas -lineinfo or -g";

}  // namespace ferry::virtual_gpu
