#include "runtime/frontends/llvm/launch_shape.hpp"

#include <algorithm>
#include <bit>

#include "runtime/device/launch/occupancy.hpp"

namespace ferry::clang {
namespace {

constexpr std::uint64_t usual_blocks = 3200;
constexpr std::uint32_t usual_threads = 128;

std::uint32_t or_zero(std::int32_t value) { return static_cast<std::uint32_t>(std::max(0, value)); }

std::uint64_t divide_up(std::uint64_t value, std::uint64_t by) { return ((value - 1) / by) + 1; }

Extents as_given(const std::array<std::int32_t, 3>& extents) {
  Extents result{};
  std::ranges::transform(extents, result.begin(),
                         [](int one) { return std::max(1U, or_zero(one)); });
  return result;
}

std::uint32_t block_threads(std::uint32_t limit, std::uint32_t bound,
                            const KernelEnvironment& environment, const FerryKernelInfo& kernel,
                            const FerryDeviceInfo& device) {
  std::uint32_t threads = std::max(usual_threads, or_zero(environment.min_threads));
  // A generic kernel's main thread has a warp to itself.
  const std::uint32_t main_warp = environment.mode == ExecutionMode::generic ? device.warp_size : 0;
  if (limit > 0) threads = limit + main_warp;
  // The limit may come from num_threads, which does not lift the bound.
  if (bound > 0) threads = std::min(threads, bound + main_warp);
  if (environment.max_threads > 0) threads = std::min(threads, or_zero(environment.max_threads));
  return std::min({threads, kernel.max_block_threads, device.max_block_threads});
}

}  // namespace

Shape choose_shape(const KernelArguments& arguments, const KernelEnvironment& environment,
                   const FerryKernelInfo& kernel, const FerryDeviceInfo& device,
                   LeagueBounds bounds) {
  const ExecutionMode mode = environment.mode;
  if (mode == ExecutionMode::bare) return {as_given(arguments.teams), as_given(arguments.threads)};

  const std::uint32_t limit = or_zero(arguments.threads[0]);
  const std::uint64_t trips = arguments.trip_count;
  const bool has_teams = arguments.teams[0] >= 0;
  std::uint64_t threads =
      block_threads(limit, has_teams ? bounds.threads : 0, environment, kernel, device);
  std::uint64_t blocks = usual_blocks;
  if (mode == ExecutionMode::spmd_without_loop && trips > 0) {
    blocks = divide_up(trips, threads);
  } else if (arguments.teams[0] != 0) {
    blocks = std::max(1U, or_zero(arguments.teams[0]));
  } else if (trips > 0 && mode != ExecutionMode::spmd) {
    blocks = std::min(trips, usual_blocks);
  } else if (trips > 0) {
    // A short loop gets smaller blocks, down to a warp, so that it spreads over the device.
    const std::uint64_t enough = std::bit_ceil(std::min(threads, divide_up(trips, usual_blocks)));
    if (limit == 0) threads = std::min(threads, std::max<std::uint64_t>(enough, device.warp_size));
    blocks = std::min(divide_up(trips, threads), usual_blocks);
  }
  const bool is_open = arguments.teams[0] == 0 && mode != ExecutionMode::spmd_without_loop;
  std::uint64_t most_blocks = 0;
  if (is_open && environment.reduction_buffer_length > 0 && environment.reduction_data_bytes > 0) {
    // Teams beyond the buffer's length wait for a place in it, which only a long loop repays. The
    // number is never tuned, so that the sum's rounding stays the same.
    const std::uint64_t filling =
        blocks == usual_blocks
            ? resident_blocks(static_cast<std::uint32_t>(threads), kernel, device)
            : 0;
    blocks = std::min(
        blocks, std::max<std::uint64_t>(filling, or_zero(environment.reduction_buffer_length)));
  } else if (is_open && trips > 0 && blocks == usual_blocks) {
    most_blocks =
        std::max(blocks, std::bit_floor(mode == ExecutionMode::spmd ? trips / threads : trips));
  }
  const auto extent = [&](std::uint64_t count) {
    if (is_open) count = LeagueBounds::apply(bounds.teams, count);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, device.max_grid_blocks));
  };
  return {{extent(blocks), 1, 1}, {static_cast<std::uint32_t>(threads), 1, 1}, extent(most_blocks)};
}

}  // namespace ferry::clang
