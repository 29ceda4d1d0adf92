#define FMT_HEADER_ONLY
#include "runtime/base/text.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdio>
#include <mutex>
#include <set>

namespace ferry {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

namespace {

/// The length of the printable UTF-8 character that the text starts with; 0 if it starts with none.
std::size_t printable_length(std::string_view value) {
  const auto first = static_cast<unsigned char>(value.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length == 0) return first >= 0x20 && first != 0x7f ? 1 : 0;
  if (length == 1 || length > std::min<std::size_t>(4, value.size())) return 0;
  char32_t code = first & (0x7fU >> length);
  for (const char next : value.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6U | static_cast<char32_t>(next & 0x3f);
  }
  // Below these a code is overlong, or one of the second set of control characters.
  constexpr std::array<char32_t, 5> least{0, 0, 0xa0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= least.at(length) && code <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

std::string escaped(std::string_view value) {
  std::string result;
  while (!value.empty()) {
    const std::size_t length = printable_length(value);
    result += length > 0 ? value.substr(0, length)
                         : text("\\x{:02x}", static_cast<unsigned char>(value.front()));
    value.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string in_quotes(std::string_view value) { return text("'{}'", escaped(value)); }

std::string_view lasting_text(std::string_view value) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string, std::less<>>;
  const std::lock_guard lock(mutex);
  const auto found = texts.find(value);
  return found != texts.end() ? *found : *texts.emplace(value).first;
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return text("{} byte{}", bytes, bytes == 1 ? "" : "s");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return text("{:.4g} {}", value, units.at(unit));
}

std::string range_text(std::uint64_t begin, std::uint64_t bytes) {
  return text("[{:#x}, {:#x}) ({} byte{})", begin, begin + bytes, bytes, bytes == 1 ? "" : "s");
}

std::string time_text(double seconds) {
  if (seconds >= 0.9995) return text("{:.2f} s", seconds);
  return seconds >= 0.9995e-3 ? text("{:.3g} ms", seconds * 1e3) : text("{:.3g} µs", seconds * 1e6);
}

void print_line(std::string_view line) { print_lines({std::string(line)}); }

void print_lines(const std::vector<std::string>& lines) {
  std::string whole;
  for (const std::string& line : lines) whole += text("ferry: {}\n", escaped(line));
  // There is nowhere left to report a failure.
  static_cast<void>(std::fwrite(whole.data(), 1, whole.size(), stderr));
}

}  // namespace ferry
