#include "runtime/base/values.hpp"

#include <charconv>
#include <cmath>

namespace ferry {

std::string_view trimmed(std::string_view value) {
  constexpr std::string_view spaces = " \t\r\n";
  const std::size_t first = value.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return value.substr(first, value.find_last_not_of(spaces) - first + 1);
}

std::string normalized(std::string_view value) {
  std::string result(trimmed(value));
  // Not tolower: the program may have set a locale.
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> split(std::string_view value, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = value.find(separator); end != std::string_view::npos;
       end = value.find(separator)) {
    parts.emplace_back(value.substr(0, end));
    value.remove_prefix(end + 1);
  }
  parts.emplace_back(value);
  return parts;
}

std::optional<std::uint64_t> parse_count(std::string_view value) {
  const std::string digits = normalized(value);
  const char* last = digits.data() + digits.size();
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), last, count);
  if (error != std::errc{} || end != last) return {};
  return count;
}

std::optional<bool> parse_switch(std::string_view value) {
  const std::string word = normalized(value);
  if (word == "on" || word == "true" || word == "yes" || word == "1") return true;
  if (word == "off" || word == "false" || word == "no" || word == "0") return false;
  return {};
}

std::optional<std::uint64_t> parse_size(std::string_view value) {
  const std::string size = normalized(value);
  const char* last = size.data() + size.size();
  double number = 0;
  const auto [end, error] = std::from_chars(size.data(), last, number, std::chars_format::fixed);
  if (error != std::errc{}) return {};

  std::string unit = normalized({end, last});
  constexpr std::string_view prefixes = "kmgtp";
  const std::size_t prefix = unit.empty() ? std::string_view::npos : prefixes.find(unit.front());
  if (prefix != std::string_view::npos) {
    number = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
    unit.erase(0, unit.substr(1) == "ib" || unit.substr(1) == "i" ? 2 : 1);
  }
  const bool in_range = number >= 0 && number < 0x1p63;
  if (!in_range || !(unit.empty() || unit == "b" || unit == "bytes")) return {};
  return static_cast<std::uint64_t>(number);
}

std::optional<double> parse_share(std::string_view value) {
  value = trimmed(value);
  const char* last = value.data() + value.size();
  double percent = 0;
  const auto [end, error] = std::from_chars(value.begin(), last, percent, std::chars_format::fixed);
  const bool in_range = percent > 0 && percent <= 100;
  if (error != std::errc{} || trimmed({end, last}) != "%" || !in_range) return {};
  return percent / 100;
}

}  // namespace ferry
