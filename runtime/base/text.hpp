// Formatting for messages.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ferry {

/// fmt is compiled into this one function, so Ferry loads no copy that could clash with the user's.
std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Values>
std::string text(fmt::format_string<Values...> pattern, Values&&... values) {
  return format_arguments(pattern, fmt::make_format_args(values...));
}

/// With control characters and bytes that are not UTF-8 spelt out: a user's text cannot forge a
/// line of output.
std::string escaped(std::string_view value);
/// Escaped, and in quotes.
std::string in_quotes(std::string_view value);

/// A copy that lasts as long as the process, and ends with a zero. Equal texts share one.
std::string_view lasting_text(std::string_view value);

/// "512 bytes", "1.5 GiB".
std::string size_text(std::uint64_t bytes);

/// "12.5 µs", "1.2 s".
std::string time_text(double seconds);

/// "[0x1000, 0x1040) (64 bytes)".
std::string range_text(std::uint64_t begin, std::uint64_t bytes);

/// Writes "ferry: LINE" to stderr, escaped and in one piece.
void print_line(std::string_view line);
void print_lines(const std::vector<std::string>& lines);

}  // namespace ferry
