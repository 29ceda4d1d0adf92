#include <catch2/catch.hpp>

#include "runtime/frontends/gcc/launch_shape.hpp"
#include "runtime/frontends/llvm/launch_shape.hpp"

namespace ferry::test {
namespace {

constexpr FerryKernelInfo kernel{
    .size = sizeof kernel, .max_block_threads = 1024, .thread_registers = 64};
constexpr std::uint64_t plenty = std::uint64_t{80} << 30U;

FerryDeviceInfo gpu() {
  FerryDeviceInfo device{};
  device.multiprocessors = 100;
  device.warp_size = 32;
  device.max_grid_blocks = 0x7fffffff;
  device.max_block_threads = 1024;
  device.multiprocessor_threads = 2048;
  device.multiprocessor_blocks = 32;
  device.multiprocessor_registers = 65536;
  return device;
}

TEST_CASE("an OpenACC shape obeys what is given and fills the device otherwise") {
  using gcc::OpenaccShape;
  CHECK(gcc::choose_openacc_shape({7, 2, 64}, kernel, gpu()) == OpenaccShape{7, 2, 64});
  CHECK(gcc::choose_openacc_shape({0, 1, 32}, kernel, gpu()) == OpenaccShape{6400, 1, 32});
  CHECK(gcc::choose_openacc_shape({1, 0, 32}, kernel, gpu()) == OpenaccShape{1, 32, 32});
  CHECK(gcc::choose_openacc_shape({1, 0, 64}, kernel, gpu()) == OpenaccShape{1, 15, 64});
  CHECK_THROWS_WITH(gcc::choose_openacc_shape({1, 16, 64}, kernel, gpu()),
                    Catch::Contains("at most 15"));
}

TEST_CASE("GCC's OpenMP teams stay within the clauses, the device and its memory") {
  const auto shape = [](gcc::OpenmpShape wanted, std::uint64_t memory) {
    const gcc::OpenmpShape chosen = gcc::choose_openmp_shape(wanted, kernel, gpu(), memory);
    return std::pair(chosen.teams, chosen.threads);
  };
  CHECK(shape({}, plenty) == std::pair(400U, 8U));
  CHECK(shape({3, 2}, plenty) == std::pair(3U, 2U));
  CHECK(shape({100000, 1000}, plenty) == std::pair(100U, 32U));
  CHECK(shape({}, 64U << 20U) == std::pair(4U, 8U));
}

TEST_CASE("Clang's shapes follow the mode, the clauses and the trip count") {
  using enum clang::ExecutionMode;
  struct Case {
    clang::ExecutionMode mode;
    std::int32_t teams;
    std::int32_t threads;
    std::uint64_t trips;
    std::uint32_t grid;
    std::uint32_t block;
  };
  const Case given = GENERATE(
      Case{spmd, -1, 0, 0, 1, 128}, Case{spmd, 0, 0, 0, 3200, 128}, Case{spmd, 9, 64, 5, 9, 64},
      Case{spmd, 0, 0, 1000, 32, 32}, Case{spmd, 0, 0, 200'000, 3125, 64},
      Case{spmd, 0, 0, 1U << 30U, 3200, 128}, Case{spmd, 0, 100, 1000, 10, 100},
      Case{spmd, 0, 999, 0, 3200, 256}, Case{generic, 0, 64, 50, 50, 96},
      Case{generic_turned_spmd, 0, 64, 50, 50, 64},
      Case{spmd_without_loop, 0, 0, 1'280'001, 10001, 128}, Case{bare, 5000, 512, 0, 5000, 512});
  clang::KernelArguments arguments{};
  arguments.teams[0] = given.teams;
  arguments.threads[0] = given.threads;
  arguments.trip_count = given.trips;
  clang::KernelEnvironment environment{};
  environment.mode = given.mode;
  environment.max_threads = 256;
  const clang::Shape shape = clang::choose_shape(arguments, environment, kernel, gpu());
  CHECK(shape.grid == Extents{given.grid, 1, 1});
  CHECK(shape.block == Extents{given.block, 1, 1});
}

TEST_CASE("a long reduction of Clang's fills the device, whatever its buffer's length") {
  const auto blocks = [](std::uint64_t trips, std::uint32_t registers) {
    clang::KernelArguments arguments{};
    arguments.trip_count = trips;
    clang::KernelEnvironment environment{};
    environment.mode = clang::ExecutionMode::spmd;
    environment.reduction_data_bytes = 8;
    environment.reduction_buffer_length = 1024;
    FerryKernelInfo summing = kernel;
    summing.thread_registers = registers;
    const clang::Shape shape = clang::choose_shape(arguments, environment, summing, gpu());
    CHECK(shape.most_blocks == 0);
    return shape.grid[0];
  };
  CHECK(blocks(1U << 30U, 32) == 1600);
  CHECK(blocks(1U << 30U, 128) == 1024);
  CHECK(blocks(50'000, 32) == 1024);
  CHECK(blocks(1000, 32) == 32);
}

TEST_CASE("the environment bounds the teams that no clause gives") {
  constexpr LeagueBounds bounds{.teams = 2, .threads = 4};
  const auto for_gcc = [&](gcc::OpenmpShape wanted) {
    const gcc::OpenmpShape chosen = gcc::choose_openmp_shape(wanted, kernel, gpu(), plenty, bounds);
    return std::pair(chosen.teams, chosen.threads);
  };
  CHECK(for_gcc({}) == std::pair(2U, 4U));
  CHECK(for_gcc({5, 6}) == std::pair(5U, 6U));
  CHECK(for_gcc({1, 0}) == std::pair(1U, 8U));

  const auto for_clang = [&](clang::ExecutionMode mode, std::int32_t teams) {
    clang::KernelArguments arguments{};
    arguments.teams[0] = teams;
    arguments.trip_count = 1U << 30U;
    clang::KernelEnvironment environment{};
    environment.mode = mode;
    const clang::Shape shape = clang::choose_shape(arguments, environment, kernel, gpu(), bounds);
    return std::array{shape.grid[0], shape.block[0], shape.most_blocks};
  };
  using enum clang::ExecutionMode;
  CHECK(for_clang(spmd, 0) == std::array{2U, 4U, 2U});
  CHECK(for_clang(generic, 5) == std::array{5U, 36U, 0U});
  CHECK(for_clang(spmd, -1) == std::array{1U, 128U, 0U});
  // Such a kernel has a thread for each iteration.
  CHECK(for_clang(spmd_without_loop, 0) == std::array{1U << 28U, 4U, 0U});
}

}  // namespace
}  // namespace ferry::test
