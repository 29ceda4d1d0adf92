// Which static variables a host function can name, going by its machine code.
#pragma once

#include <vector>

#include "runtime/frontends/gcc/origin.hpp"

namespace ferry::gcc {

/// Ranges that touch every writable variable of the origin's that the function or its
/// callees name, except those called through a pointer from elsewhere. They may touch others too.
std::vector<HostRange> named_storage(const Origin& origin, HostAddress function);

}  // namespace ferry::gcc
