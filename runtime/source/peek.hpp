// Looks into the program's memory where Ferry has no promise that it may.
#pragma once

#include "mapping/address.hpp"

namespace ferry {

/// The word at `place`, or 0 if its page cannot be read. Sanitizers do not see the read: it may
/// touch their padding, or a variable that another thread is writing.
HostAddress peek_address(HostAddress place);

}  // namespace ferry
