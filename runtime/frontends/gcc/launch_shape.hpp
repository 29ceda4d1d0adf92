// Grids and blocks for GCC's PTX kernels.
#pragma once

#include <ferry/plugin.h>

#include <array>
#include <cstdint>

#include "runtime/settings/settings.hpp"

namespace ferry::gcc {

/// Gangs, workers and vector length; 0 leaves one open.
using OpenaccShape = std::array<std::uint32_t, 3>;

/// Fills in what is open. Throws if the kernel cannot run with what is not.
OpenaccShape choose_openacc_shape(OpenaccShape wanted, const FerryKernelInfo& kernel,
                                  const FerryDeviceInfo& device);

/// How many times the gangs that it chooses a kernel may turn out to want.
inline constexpr std::uint32_t most_waves = 16;

/// Each OpenMP thread is a warp, with a soft stack of this size in device memory.
inline constexpr std::uint64_t soft_stack_bytes = std::uint64_t{128} << 10U;

struct OpenmpShape {
  /// 0 leaves it open.
  std::uint32_t teams = 0;
  std::uint32_t threads = 0;

  /// The environment's bound on its threads. One team may mean that there is no `teams` construct.
  [[nodiscard]] std::uint32_t thread_bound(LeagueBounds bounds) const {
    return teams == 1 || threads != 0 ? 0 : bounds.threads;
  }
  [[nodiscard]] std::uint64_t stack_bytes() const { return soft_stack_bytes * teams * threads; }
};

/// Both numbers are upper bounds. `memory_bytes` is what the program may use of the device.
OpenmpShape choose_openmp_shape(OpenmpShape wanted, const FerryKernelInfo& kernel,
                                const FerryDeviceInfo& device, std::uint64_t memory_bytes,
                                LeagueBounds bounds = {});

}  // namespace ferry::gcc
