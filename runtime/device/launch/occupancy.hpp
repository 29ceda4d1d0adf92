// How much of a kernel a GPU runs at once.
#pragma once

#include <ferry/plugin.h>

#include <algorithm>
#include <cstdint>

namespace ferry {

/// The blocks of this size that fill the whole device.
inline std::uint32_t resident_blocks(std::uint32_t block_threads, const FerryKernelInfo& kernel,
                                     const FerryDeviceInfo& device) {
  const std::uint32_t registers = block_threads * std::max(1U, kernel.thread_registers);
  const std::uint32_t blocks =
      std::min({device.multiprocessor_blocks, device.multiprocessor_threads / block_threads,
                device.multiprocessor_registers / registers});
  return std::max(1U, blocks) * device.multiprocessors;
}

}  // namespace ferry
