#include "runtime/settings/settings.hpp"

#include <openacc.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "runtime/base/error.hpp"
#include "runtime/base/values.hpp"

namespace ferry {
namespace {

constexpr std::uint32_t largest_int = std::numeric_limits<int>::max();
constexpr std::uint32_t most_host_devices = 64;

std::optional<std::uint32_t> parse_between(std::string_view value, std::uint32_t least,
                                           std::uint32_t most) {
  const auto count = parse_count(value);
  if (!count || *count < least || *count > most) return {};
  return static_cast<std::uint32_t>(*count);
}

std::optional<std::uint32_t> parse_index(std::string_view value) {
  return parse_between(value, 0, largest_int);
}

std::optional<Amount> parse_amount(std::string_view value) {
  if (const auto share = parse_share(value)) return Amount{.share = *share};
  const auto size = parse_size(value);
  if (size.value_or(0) == 0) return {};
  return Amount{.bytes = size.value_or(0)};
}

std::optional<DeviceRequest> parse_device(std::string_view value) {
  const std::vector<std::string> parts = split(value, ':');
  DeviceRequest request{.plugin = normalized(parts.front())};
  // The name becomes part of a file name.
  const bool plain_name =
      !request.plugin.empty() && std::ranges::all_of(request.plugin, [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
      });
  if (!plain_name || parts.size() > 2) return {};
  if (parts.size() == 1) return request;
  request.by_rank = normalized(parts.back()) == "rank";
  request.ordinal = parse_index(parts.back());
  if (!request.by_rank && !request.ordinal) return {};
  return request;
}

std::uint32_t local_rank(const Settings::Environment& environment) {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}) {
    const char* value = environment(name);
    if (const auto rank = value == nullptr ? std::nullopt : parse_index(value)) return *rank;
  }
  return 0;  // Started without a launcher: the only rank.
}

/// A relative path does not count, since it would follow the working directory.
std::string find_cache(const Settings::Environment& environment) {
  for (const auto& [name, below] :
       {std::pair{"XDG_CACHE_HOME", "/ferry"}, std::pair{"HOME", "/.cache/ferry"}}) {
    const char* value = environment(name);
    if (value != nullptr && *value == '/') return std::string(value) + below;
  }
  return {};
}

std::optional<LogLevel> parse_log_level(std::string_view value) {
  if (const auto on = parse_switch(value)) return *on ? LogLevel::operations : LogLevel::off;
  const std::string word = normalized(value);
  if (word == "summary") return LogLevel::summary;
  if (word == "launches") return LogLevel::launches;
  if (word == "mappings") return LogLevel::mappings;
  if (word == "operations") return LogLevel::operations;
  return {};
}

/// Bit 0x10 asks for launches and 0x20 for copies; most others are about the present table.
std::optional<LogLevel> parse_libomptarget_info(std::string_view value) {
  const std::string word = normalized(value);
  char* end = nullptr;
  const long flags = std::strtol(word.c_str(), &end, 0);
  if (*end != '\0') return {};
  if ((flags & ~0x31L) != 0) return LogLevel::mappings;
  if ((flags & 0x20) != 0) return LogLevel::operations;
  return flags == 0 ? LogLevel::off : LogLevel::launches;
}

/// The inner one is empty for "off".
using FileChoice = std::optional<std::optional<std::string>>;

FileChoice parse_file(std::string_view value) { return std::string(trimmed(value)); }

FileChoice parse_profile(std::string_view value) {
  const auto on = parse_switch(value);
  if (!on) return parse_file(value);
  return *on ? FileChoice("") : FileChoice(std::in_place);
}

FileChoice parse_trace(std::string_view value) {
  return parse_switch(value) == true ? FileChoice() : parse_profile(value);
}

std::optional<Rules> parse_rules(std::string_view value) {
  const std::string word = normalized(value);
  if (word == "standard") return Rules::standard;
  if (word == "libgomp") return Rules::libgomp;
  if (word == "nvidia") return Rules::nvidia;
  return {};
}

std::optional<Eviction> parse_eviction(std::string_view value) {
  const std::string word = normalized(value);
  if (word == "cycles") return Eviction::cycles;
  if (word == "lru") return Eviction::lru;
  return {};
}

std::optional<int> parse_openacc_type(std::string_view value) {
  const std::string word = normalized(value);
  if (word == "host") return acc_device_host;
  if (word == "ferry_host") return acc_device_ferry_host;
  if (word == "not_host") return acc_device_not_host;
  if (word == "nvidia") return acc_device_nvidia;
  if (word == "radeon") return acc_device_radeon;
  if (word == "default") return acc_device_default;
  return {};
}

std::optional<std::array<std::uint32_t, 3>> parse_shape(std::string_view value) {
  const std::vector<std::string> parts = split(value, ':');
  std::array<std::uint32_t, 3> shape{};
  if (parts.size() > shape.size()) return {};
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    if (normalized(parts[axis]).empty()) continue;
    const auto extent = parse_between(parts[axis], 1, largest_int);
    if (!extent) return {};
    shape.at(axis) = *extent;
  }
  return shape;
}

std::optional<bool> parse_offload_disabled(std::string_view value) {
  const std::string word = normalized(value);
  if (word != "default" && word != "mandatory" && word != "disabled") return {};
  return word == "disabled";
}

std::optional<std::vector<std::string>> parse_directories(std::string_view value) {
  std::vector<std::string> directories = split(value, ':');
  std::erase(directories, "");  // An empty entry must not mean the working directory.
  return directories;
}

std::optional<std::vector<std::string>> parse_libraries(std::string_view value) {
  std::vector<std::string> libraries;
  for (const std::string& entry : split(value, ';')) {
    if (!trimmed(entry).empty()) libraries.emplace_back(trimmed(entry));
  }
  return libraries;
}

std::optional<std::uint32_t> parse_small_size(std::string_view value) {
  const auto size = parse_size(value);
  if (!size || *size > largest_int) return {};
  return static_cast<std::uint32_t>(*size);
}

/// Flags as for a compiler, of which the last counts.
std::optional<std::uint32_t> parse_jit_level(std::string_view value) {
  std::optional<std::uint32_t> level;
  for (const std::string& flag : split(normalized(value), ' ')) {
    if (flag.empty()) continue;
    level = flag.starts_with("-o") ? parse_between(flag.substr(2), 0, 4) : std::nullopt;
    if (!level) break;
  }
  return level;
}

/// OpenMP 5.2's suffixes, each more specific than the one before.
template <class Variable>
std::vector<LeagueBounds> read_league_bounds(const Variable& variable) {
  const auto read = [&](LeagueBounds& bounds, const std::string& suffix) {
    variable(("OMP_NUM_TEAMS" + suffix).c_str(), bounds.teams, parse_index, "a number");
    variable(("OMP_TEAMS_THREAD_LIMIT" + suffix).c_str(), bounds.threads, parse_index, "a number");
  };
  LeagueBounds common;
  for (const char* suffix : {"", "_ALL", "_DEV"}) read(common, suffix);
  std::vector bounds(most_host_devices + 1, common);
  for (std::uint32_t device = 0; device < most_host_devices; ++device)
    read(bounds[device], "_DEV_" + std::to_string(device));
  return bounds;
}

}  // namespace

Settings Settings::read(const Environment& environment) {
  Settings settings;
  const auto variable = [&](const char* name, auto& field, auto parse, const char* accepted) {
    const char* value = environment(name);
    if (value == nullptr || normalized(value).empty()) return;
    auto parsed = parse(value);
    if (!parsed) throw Error("{} is {}, but must be {}", name, in_quotes(value), accepted);
    field =
        *std::move(parsed);  // NOLINT(bugprone-optional-value-conversion): for some fields only.
    settings.given.emplace_back(name, value);
  };
  const char* a_size = "a size above zero, such as 512M, 8G or 1.5 GiB";

  variable("FERRY_DEVICE", settings.device, parse_device,
           "host, cuda, cuda:N or cuda:rank, or likewise virtual");
  const char* an_amount =
      "a size above zero, such as 512M, 8G or 1.5 GiB, or a share of free memory up to 100%";
  variable("FERRY_MEMORY_LIMIT", settings.memory_limit, parse_amount, an_amount);
  variable("FERRY_MEMORY_RESERVE", settings.memory_reserve, parse_amount, an_amount);
  variable("FERRY_OVERSUBSCRIBE", settings.oversubscribe, parse_switch, "on or off");
  variable("FERRY_EVICTION", settings.eviction, parse_eviction, "cycles or lru");
  if (settings.oversubscribe && settings.memory_reserve) {
    throw Error(
        "FERRY_MEMORY_RESERVE cannot go with FERRY_OVERSUBSCRIBE, which takes memory and gives it "
        "back as it goes");
  }
  variable("FERRY_BLOCKING", settings.blocking, parse_switch, "on or off");
  variable("FERRY_TUNE", settings.tune, parse_switch, "on or off");
  bool caches = true;
  variable("FERRY_KERNEL_CACHE", caches, parse_switch, "on or off");
  if (caches) settings.cache_directory = find_cache(environment);
  variable("FERRY_RULES", settings.rules, parse_rules, "standard, libgomp or nvidia");
  // Ferry's own variables come second, and so win.
  variable("LIBOMPTARGET_INFO", settings.log, parse_libomptarget_info, "a number");
  variable("LIBOMPTARGET_PROFILE", settings.trace, parse_file, "a file");
  variable("FERRY_LOG", settings.log, parse_log_level,
           "off, summary, launches, operations or mappings");
  variable("FERRY_PROFILE", settings.profile, parse_profile, "on, off or a file");
  variable("FERRY_TRACE", settings.trace, parse_trace, "a file, or off");
  variable("FERRY_CHECK_REPORT", settings.check_report, parse_trace, "a file, or off");
  variable("FERRY_CHECK_SUPPRESS", settings.check_suppressions, parse_trace, "a file, or off");
  if (settings.trace && settings.trace == settings.profile) {
    throw Error("the profile and the trace cannot both go to {}", in_quotes(*settings.trace));
  }
  variable(
      "FERRY_HOST_DEVICES", settings.host_devices,
      [](std::string_view value) { return parse_between(value, 1, most_host_devices); },
      "a number from 1 to 64");
  variable("FERRY_PLUGIN_PATH", settings.plugin_directories, parse_directories, "directories");
  variable("FERRY_DISTURB_SEED", settings.disturb_seed, parse_count, "a number");
  variable("ACC_DEVICE_TYPE", settings.openacc_type, parse_openacc_type,
           "nvidia, ferry_host, not_host or host");
  variable("ACC_DEVICE_NUM", settings.openacc_number, parse_index, "a device number from 0");
  variable("ACC_PROFLIB", settings.openacc_tools, parse_libraries, "libraries");
  variable("GOMP_OPENACC_DIM", settings.openacc_shape, parse_shape,
           "GANGS:WORKERS:VECTOR_LENGTH, each above zero or left out");
  variable("OMP_TARGET_OFFLOAD", settings.openmp_disabled, parse_offload_disabled,
           "default, mandatory or disabled");
  variable("LIBOMPTARGET_STACK_SIZE", settings.kernel_stack_bytes, parse_size, a_size);
  variable("LIBOMPTARGET_HEAP_SIZE", settings.kernel_heap_bytes, parse_size, a_size);
  const char* a_small_size = "a size below 2G, such as 4096 or 16K";
  std::uint64_t gcc_stack_bytes = 0;
  variable("GOMP_NVPTX_NATIVE_GPU_THREAD_STACK_SIZE", gcc_stack_bytes, parse_small_size,
           a_small_size);
  // A device has one size for the kernels of both compilers.
  settings.kernel_stack_bytes = std::max(settings.kernel_stack_bytes, gcc_stack_bytes);
  variable("GOMP_NVPTX_JIT", settings.jit_level, parse_jit_level, "one of -O0 to -O4");
  variable("GOMP_NVPTX_LOWLAT_POOL", settings.gcc_shared_bytes, parse_small_size, a_small_size);
  variable("LIBOMPTARGET_SHARED_MEMORY_SIZE", settings.clang_shared_bytes, parse_small_size,
           a_small_size);
  variable(
      "LIBOMPTARGET_JIT_OPT_LEVEL", settings.bitcode_level,
      [](std::string_view value) { return parse_between(value, 0, 3); }, "a number from 0 to 3");
  variable("FERRY_BITCODE_PATH", settings.bitcode_directories, parse_directories, "directories");
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) {
    if (const char* value = environment(name); value != nullptr && !trimmed(value).empty())
      settings.cuda_toolkit = trimmed(value);
  }
  settings.league_bounds = read_league_bounds(variable);

  if (settings.device && settings.device->by_rank)
    settings.device->ordinal = local_rank(environment);
  return settings;
}

Settings Settings::read() {
  return read([](const char* name) { return std::getenv(name); });
}

}  // namespace ferry
