// The environment variables that Ferry obeys. docs/usage.md describes them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

enum class LogLevel : std::uint8_t { off, summary, launches, operations, mappings };

/// Whom to follow where a runtime departs from the specifications. docs/compatibility.md has the
/// list for libgomp 12, and docs/porting.md that for NVIDIA's compilers.
enum class Rules : std::uint8_t { standard, libgomp, nvidia };
enum class Eviction : std::uint8_t { cycles, lru };

/// FERRY_DEVICE.
struct DeviceRequest {
  std::string plugin;
  /// If set, the program sees this device alone.
  std::optional<std::uint32_t> ordinal{};
  /// The ordinal is a local rank, to be taken modulo the number of devices.
  bool by_rank = false;
};

/// An amount of a device's memory.
struct Amount {
  std::uint64_t bytes = 0;
  /// If not 0, this share of what is free when the device is opened.
  double share = 0;

  [[nodiscard]] std::uint64_t of(std::uint64_t free_bytes) const {
    return share > 0 ? static_cast<std::uint64_t>(share * static_cast<double>(free_bytes)) : bytes;
  }
};

/// Upper bounds for a `teams` construct that has no clauses; 0 is none.
struct LeagueBounds {
  std::uint32_t teams = 0;
  std::uint32_t threads = 0;

  template <class Count>
  static Count apply(std::uint32_t bound, Count value) {
    return bound == 0 || value < bound ? value : bound;
  }
};

struct Settings {
  /// Gives a variable's value, or null.
  using Environment = std::function<const char*(const char*)>;

  /// Throws an Error that names the variable and what it accepts. An empty value means unset.
  static Settings read(const Environment& environment);
  static Settings read();

  std::optional<DeviceRequest> device;
  std::optional<Amount> memory_limit;
  std::optional<Amount> memory_reserve;
  bool oversubscribe = false;
  Eviction eviction = Eviction::cycles;
  bool blocking = false;
  bool tune = false;
  /// Empty if there is to be none.
  std::string cache_directory;
  Rules rules = Rules::standard;
  LogLevel log = LogLevel::off;
  /// The file for its JSON; empty for a table on stderr.
  std::optional<std::string> profile;
  std::optional<std::string> trace;
  /// For a program that was built with --check.
  std::optional<std::string> check_report;
  std::optional<std::string> check_suppressions;
  std::uint32_t host_devices = 1;
  std::vector<std::string> plugin_directories;
  std::uint64_t disturb_seed = 0;

  /// ACC_DEVICE_TYPE, as an acc_device_t.
  std::optional<int> openacc_type;
  std::uint32_t openacc_number = 0;
  std::vector<std::string> openacc_tools;
  /// Gangs, workers and vector length where the program leaves them open; 0 lets Ferry choose.
  std::array<std::uint32_t, 3> openacc_shape{};
  bool openmp_disabled = false;
  std::uint64_t kernel_stack_bytes = 0;
  std::uint64_t kernel_heap_bytes = 0;
  /// How far the driver optimises GCC's PTX.
  std::optional<std::uint32_t> jit_level;
  /// How far LLVM optimises a bitcode image.
  std::uint32_t bitcode_level = 3;
  /// Where the libraries for bitcode images are. If one is empty, the usual places are searched.
  std::vector<std::string> bitcode_directories;
  std::string cuda_toolkit;
  /// Dynamic shared memory for each block of an OpenMP kernel.
  std::uint32_t clang_shared_bytes = 0;
  std::uint32_t gcc_shared_bytes = 8192;
  /// By device number. The last one serves all further devices.
  std::vector<LeagueBounds> league_bounds{LeagueBounds{}};

  [[nodiscard]] LeagueBounds league_bounds_of(int number) const {
    return league_bounds[std::min(static_cast<std::size_t>(number), league_bounds.size() - 1)];
  }

  /// The variables that were set, with their values as typed.
  std::vector<std::pair<std::string, std::string>> given;
};

}  // namespace ferry
