// Which of a PTX image's variables is which of the host's.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mapping/address.hpp"

namespace ferry::gcc {

struct HostVariable {
  HostRange range;
  bool is_link = false;
  /// Its names, if the file has kept any.
  std::vector<std::string> symbols{};
};

struct DeviceVariable {
  std::string_view name;
  DeviceRange range;
};

/// For each of the host's variables, the index of its partner. Both lists are in the order of
/// their tables, and equally long. Throws rather than guess.
std::vector<std::size_t> pair_variables(std::span<const HostVariable> host,
                                        std::span<const DeviceVariable> device);

}  // namespace ferry::gcc
