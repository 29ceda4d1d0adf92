#include "testsuite/standin/conventions.hpp"

#include <algorithm>
#include <cstring>

#include "testsuite/standin/machine.hpp"

namespace standin {
namespace {

template <class Value>
Value read(const void* memory, std::size_t offset) {
  Value value{};
  std::memcpy(&value, static_cast<const std::byte*>(memory) + offset, sizeof value);
  return value;
}

void check_gcc(const Launch& launch) {
  if (launch.parameters[0] != 0) machine().device_memory(launch.parameters[0], 8);
  require(launch.grid[1] == 1 && launch.grid[2] == 1 && launch.block[2] == 1,
          "GCC's kernels use one grid axis and two block axes");
  if (launch.parameters.size() == 1) {
    return require(launch.block[0] <= 32 || launch.block[1] <= 15,
                   "vectors wider than a warp allow at most 15 workers");
  }
  require(launch.block[0] == 32 && launch.block[1] <= 32, "an OpenMP team is 1 to 32 warps");
  require(launch.parameters[1] % 16 == 0 && launch.parameters[2] >= 4096,
          "the soft stacks are unusable");
  const std::size_t bytes = std::size_t{launch.grid[0]} * launch.block[1] * launch.parameters[2];
  // Stacks grow down. Writing at the top of the last one damages whatever wrongly shares it.
  auto* stacks = static_cast<std::byte*>(machine().device_memory(launch.parameters[1], bytes));
  std::memset(stacks + bytes - 256, 0xa5, 256);
}

void check_reduction_record(std::uint64_t address, std::size_t buffer_bytes) {
  if (buffer_bytes == 0) {
    return require(address == ~std::uint64_t{0},
                   "without a reduction, the first parameter is all ones");
  }
  void* record = machine().device_memory(address, 16);
  require(read<std::uint64_t>(record, 0) == 0, "the reduction's two counters must start at 0");
  std::memset(machine().device_memory(read<std::uint64_t>(record, 8), buffer_bytes), 0xa5,
              buffer_bytes);
  std::memset(record, 0xa5, 8);
}

void check_clang(const Launch& launch) {
  const auto& globals = launch.kernel->module->globals;
  if (const auto device = globals.find("__omp_rtl_device_environment"); device != globals.end()) {
    const std::byte* environment = device->second.memory;
    require(read<std::uint32_t>(environment, 8) < read<std::uint32_t>(environment, 4) &&
                read<std::uint64_t>(environment, 16) == 1'000'000'000 &&
                read<std::uint64_t>(environment, 40) == std::uint64_t{132} * 64,
            "the device environment has not been set");
    if (const auto count = read<std::uint64_t>(environment, 32)) {
      const auto* table = static_cast<const std::array<std::uint64_t, 2>*>(
          machine().device_memory(read<std::uint64_t>(environment, 24), 16 * count));
      require(std::is_sorted(table, table + count), "the indirect functions are out of order");
    }
  }
  const auto found = globals.find(launch.kernel->name + "_kernel_environment");
  if (found == globals.end()) return;
  const std::byte* environment = found->second.memory;
  const auto most_threads = read<std::int32_t>(environment, 8);
  require(most_threads <= 0 || launch.block[0] <= static_cast<unsigned>(most_threads),
          "the block is larger than the kernel was compiled for");
  check_reduction_record(launch.parameters[0], std::size_t{read<std::uint32_t>(environment, 20)} *
                                                   read<std::uint32_t>(environment, 24));
}

void check_structors(const Launch& launch) {
  const std::string prefix =
      "__" + launch.kernel->name.substr(launch.kernel->name.rfind('$') + 1) + "_array_";
  const auto& globals = launch.kernel->module->globals;
  const auto begin = read<std::uint64_t>(globals.at(prefix + "start").memory, 0);
  const auto end = read<std::uint64_t>(globals.at(prefix + "end").memory, 0);
  const auto count = std::ranges::count_if(
      globals, [&](const auto& entry) { return entry.first.starts_with(prefix + "object_"); });
  require(launch.grid[0] == 1 && launch.block[0] == 1,
          "constructors and destructors run on one thread");
  require(end - begin == 8 * static_cast<std::uint64_t>(count),
          "the array lacks constructors or destructors");
  machine().device_memory(begin, end - begin);
}

}  // namespace

bool runs_structors(const Launch& launch) {
  return launch.kernel->name.starts_with("nvptx$device$");
}

void check_conventions(const Launch& launch) {
  if (runs_structors(launch)) return check_structors(launch);
  require(!launch.parameters.empty(), "the kernel has no parameter");
  if (launch.kernel->module->is_ptx) return check_gcc(launch);
  check_clang(launch);
}

}  // namespace standin
