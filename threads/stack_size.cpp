#include "threads/stack_size.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <string>

namespace ferry {
namespace {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20U;

template <class Resource>
std::optional<std::uint64_t> limit_of(Resource resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return {};
  return limit.rlim_cur;
}

}  // namespace

StackLimits StackLimits::of_process() {
  StackLimits limits{limit_of(RLIMIT_STACK), limit_of(RLIMIT_AS)};
  // Threads' stacks count as data too.
  if (const auto data = limit_of(RLIMIT_DATA))
    limits.address_space = std::min(*data, limits.address_space.value_or(*data));
  for (const char* name : {"OMP_STACKSIZE", "OMP_STACKSIZE_ALL", "OMP_STACKSIZE_DEV",
                           "GOMP_STACKSIZE", "KMP_STACKSIZE"}) {
    if (const char* value = std::getenv(name))
      limits.openmp_stack = std::max(limits.openmp_stack, parse_openmp_stack_size(value));
  }
  return limits;
}

std::optional<std::uint64_t> parse_openmp_stack_size(std::string_view value) {
  std::string word;
  for (const char letter : value) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isspace(code) == 0) word += static_cast<char>(std::tolower(code));
  }
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), count);
  const std::string_view unit = *end == '\0' ? "k" : end;
  const std::size_t power = std::string_view("bkmgt").find(unit.front());
  const std::string_view rest = unit.substr(1);
  const bool is_unit = rest.empty() || (power > 0 && (rest == "b" || rest == "ib"));
  if (error != std::errc{} || power == std::string_view::npos || !is_unit ||
      count > std::numeric_limits<std::uint64_t>::max() >> (10 * power)) {
    return {};
  }
  return count << (10 * power);
}

std::size_t stack_bytes_for(Runs runs, const StackLimits& limits, std::size_t taken) {
  constexpr std::uint64_t least = 8 * mebibyte;
  if (runs == Runs::ferrys_code) return least;

  // Without Ferry this code would run on the main thread. Programs with large automatic arrays run
  // under `ulimit -s unlimited`, where glibc would give a thread only 2 MiB.
  std::uint64_t bytes = std::min(limits.main_stack.value_or(256 * mebibyte), 1024 * mebibyte);
  if (runs == Runs::teams) bytes = std::max(bytes, 64 * mebibyte);
  if (limits.address_space && !limits.main_stack)
    bytes = std::min(bytes, *limits.address_space / 64);
  bytes = std::max(bytes, limits.openmp_stack.value_or(0));
  if (limits.address_space) {
    // Half of what is left of a third, so that there is room for more threads and for the data.
    const std::uint64_t share = *limits.address_space / 3;
    bytes = std::min(bytes, (share - std::min<std::uint64_t>(taken, share)) / 2);
  }
  return std::max(bytes, least);
}

}  // namespace ferry
