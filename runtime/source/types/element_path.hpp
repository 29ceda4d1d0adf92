// Which part of a variable an address is, by the variable's type in the debug information.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mapping/address.hpp"
#include "runtime/source/debug/libdw.hpp"

namespace ferry {

/// What follows the variable's name: "[3][5].x" or "(4,6)%x", and "" for a scalar. `offset` counts
/// from its data, or from what it points to. `descriptor` is where a Fortran array's bounds are, or
/// 0. Nothing if the bounds are not known.
std::optional<std::string> element_path(Dwarf_Die& variable, std::uint64_t offset,
                                        HostAddress descriptor, bool in_fortran);

}  // namespace ferry
