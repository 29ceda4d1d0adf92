#define FMT_HEADER_ONLY
#include "runtime/base/text.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>

namespace ferry {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string escaped(std::string_view value) {
  std::string result;
  for (const char character : value) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 0x20 || byte == 0x7f) {
      result += text("\\x{:02x}", byte);
    } else {
      result += character;
    }
  }
  return result;
}

std::string in_quotes(std::string_view value) { return text("'{}'", escaped(value)); }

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

void print_line(std::string_view line) {
  const std::string whole = text("ferry: {}\n", escaped(line));
  // There is nowhere left to report a failure.
  static_cast<void>(std::fwrite(whole.data(), 1, whole.size(), stderr));
}

}  // namespace ferry
