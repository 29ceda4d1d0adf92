// How much stack Ferry's threads get.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ferry {

/// Whose code a thread runs.
enum class Runs : std::uint8_t { ferrys_code, programs_code, teams };

/// What the user has asked of the process. Nothing stands for unlimited, or for unset.
struct StackLimits {
  std::optional<std::uint64_t> main_stack{};
  std::optional<std::uint64_t> address_space{};
  std::optional<std::uint64_t> openmp_stack{};

  static StackLimits of_process();
};

/// As for OMP_STACKSIZE: a bare number is in KiB. The OpenMP runtime reports a malformed one.
std::optional<std::uint64_t> parse_openmp_stack_size(std::string_view value);

/// `taken` is what the stacks of the threads that are running add up to.
std::size_t stack_bytes_for(Runs runs, const StackLimits& limits, std::size_t taken);

}  // namespace ferry
