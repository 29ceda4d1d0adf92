// Writes that no hook sees, such as another process's to a window of this one's.
#pragma once

#include "mapping/address.hpp"

namespace ferry::check {

/// Where mapped data in the range should equal the other side's and does not, it counts as written
/// at `site`.
void notice_unseen_writes(HostRange range, Site site);

}  // namespace ferry::check
