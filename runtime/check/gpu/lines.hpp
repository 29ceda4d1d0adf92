// Sites for the lines of GPU code, spelt as those of the host's code are.
#pragma once

#include <string_view>

#include "mapping/address.hpp"

namespace ferry::check::gpu {

/// In the kernel that is running; its launch stands in for a line of 0. Call it with the records'
/// mutex held.
Site site_in_kernel(std::string_view file, unsigned line, std::string_view symbol);

}  // namespace ferry::check::gpu
