// For map(s.count, s.p[0:n]), GCC 12 maps only the member that is named, and then asks for s.p to
// be attached. The kernel finds no such pointer beside s.count.
#pragma once

#include "runtime/device/device.hpp"

namespace ferry::gcc {

/// For a link of a compute region.
void warn_if_it_cannot_attach(Device& device, const Construct& construct, const Link& link);

}  // namespace ferry::gcc
