// Accesses that queued work has made, and whether a later one is ordered after them.
#pragma once

#include "runtime/check/shadow/work_order.hpp"

namespace ferry::check {

struct Use {
  /// In the shadow.
  HostRange range;
  bool writes;
  const char* verb;
  Site site;
};

/// Reports the use if it conflicts with queued work that `work` does not follow. With `notes`,
/// later uses are checked against this one, if `work` is queued.
void follow_use(const Use& use, WorkId work, bool notes);

}  // namespace ferry::check
