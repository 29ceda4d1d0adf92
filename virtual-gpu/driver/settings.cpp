#include "virtual-gpu/driver/settings.hpp"

#include <bit>
#include <cstdlib>
#include <string_view>

#include "runtime/base/text.hpp"
#include "runtime/base/values.hpp"
#include "virtual-gpu/driver/failure.hpp"

namespace virtual_gpu::driver {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : ferry::trimmed(value);
}

/// An empty variable counts as unset.
template <class Value, class Parse>
void read(const char* name, Value& setting, const char* expected, Parse parse) {
  const std::string_view text = variable(name);
  if (text.empty()) return;
  const auto value = parse(text);
  if (!value) {
    throw Failure{CUDA_ERROR_INVALID_VALUE,
                  ferry::text("{} is {}, but must be {}", name, ferry::in_quotes(text), expected)};
  }
  setting = *value;  // NOLINT(bugprone-optional-value-conversion): one setting is optional itself.
}

auto count_between(unsigned least, unsigned most) {
  return [=](std::string_view text) -> std::optional<unsigned> {
    const std::optional<std::uint64_t> count = ferry::parse_count(text);
    if (!count || *count < least || *count > most) return std::nullopt;
    return static_cast<unsigned>(*count);
  };
}

std::optional<unsigned> parse_architecture(std::string_view text) {
  const std::string name = ferry::normalized(text);
  std::string_view digits = name;
  if (digits.starts_with("sm")) digits.remove_prefix(digits.starts_with("sm_") ? 3 : 2);
  return count_between(30, 999)(digits);
}

std::optional<std::uint64_t> parse_page(std::string_view text) {
  const std::optional<std::uint64_t> bytes = ferry::parse_size(text);
  return bytes && *bytes >= 4096 && std::has_single_bit(*bytes) ? bytes : std::nullopt;
}

}  // namespace

Settings read_settings() {
  Settings settings;
  read("FERRY_VIRTUAL_DEVICES", settings.devices, "a number from 0 to 64", count_between(0, 64));
  read("FERRY_VIRTUAL_MULTIPROCESSORS", settings.multiprocessors, "a number from 1 to 1024",
       count_between(1, 1024));
  read("FERRY_VIRTUAL_ARCH", settings.architecture, "like sm_80", parse_architecture);
  read("FERRY_VIRTUAL_MEMORY", settings.memory_bytes, "a size such as 8G", ferry::parse_size);
  read("FERRY_VIRTUAL_PAGE", settings.page_bytes, "a power of two from 4K up", parse_page);
  read("FERRY_DISTURB_SEED", settings.seed, "a whole number", ferry::parse_count);
  read("FERRY_VIRTUAL_STRICT", settings.is_strict, "on or off", ferry::parse_switch);
  read("FERRY_VIRTUAL_INIT_ERROR", settings.init_error, "a CUresult's number",
       count_between(0, 999));
  if (settings.seed == 0U) settings.seed.reset();
  settings.calls_file = variable("FERRY_VIRTUAL_CALLS");
  settings.launches_file = variable("FERRY_VIRTUAL_LAUNCHES");
  return settings;
}

}  // namespace virtual_gpu::driver
