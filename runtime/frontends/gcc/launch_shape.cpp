#include "runtime/frontends/gcc/launch_shape.hpp"

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/device/launch/occupancy.hpp"

namespace ferry::gcc {

OpenaccShape choose_openacc_shape(OpenaccShape wanted, const FerryKernelInfo& kernel,
                                  const FerryDeviceInfo& device) {
  auto [gangs, workers, vector_length] = wanted;
  if (vector_length == 0) vector_length = device.warp_size;
  // With vectors wider than a warp each worker takes one of 16 barriers, and the gang takes one.
  const std::uint32_t most_workers = std::min(kernel.max_block_threads / vector_length,
                                              vector_length > device.warp_size ? 15U : 1024U);
  if (workers == 0) workers = std::max(1U, most_workers);
  if (workers > most_workers) {
    throw Error(
        "the region has {} workers with vector length {}, but the device can run at most {} of its "
        "workers; lower num_workers or vector_length",
        workers, vector_length, most_workers);
  }
  // Each gang takes one fixed chunk of the loop, so a second wave evens out uneven chunks.
  if (gangs == 0) gangs = 2 * resident_blocks(workers * vector_length, kernel, device);
  return {gangs, workers, vector_length};
}

OpenmpShape choose_openmp_shape(OpenmpShape wanted, const FerryKernelInfo& kernel,
                                const FerryDeviceInfo& device, std::uint64_t memory_bytes,
                                LeagueBounds bounds) {
  const std::uint32_t usual_threads = LeagueBounds::apply(wanted.thread_bound(bounds), 8U);
  constexpr std::uint32_t most_threads = 32;
  const std::uint32_t threads =
      std::min({wanted.threads == 0 ? usual_threads : wanted.threads, most_threads,
                std::max(1U, kernel.max_block_threads / device.warp_size)});
  // A block runs several teams in turn if there are too few blocks, so any number is right. The
  // stacks must leave most of the memory to the data.
  const std::uint64_t affordable = memory_bytes / 16 / (threads * soft_stack_bytes);
  const auto blocks = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(
      affordable, 1, resident_blocks(threads * device.warp_size, kernel, device)));
  return {LeagueBounds::apply(wanted.teams == 0 ? bounds.teams : wanted.teams, blocks), threads};
}

}  // namespace ferry::gcc
