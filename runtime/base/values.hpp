// Reads the values of settings as people type them: any letter case, spaces around, units.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

/// Without the spaces around it.
std::string_view trimmed(std::string_view value);

/// Without the spaces around it, in lower case.
std::string normalized(std::string_view value);
std::vector<std::string> split(std::string_view value, char separator);

/// A whole number from 0 up.
std::optional<std::uint64_t> parse_count(std::string_view value);
/// on, true, yes, 1, or their opposites.
std::optional<bool> parse_switch(std::string_view value);
/// 4096, 8G, 8gb, "8 GiB", 1.5G. Units are powers of 1024.
std::optional<std::uint64_t> parse_size(std::string_view value);
/// 80%, "12.5 %": above 0 and up to 1.
std::optional<double> parse_share(std::string_view value);

}  // namespace ferry
