// A device's one mutex. It guards the present table, the timeline and the pools, and whatever else
// says so. No plugin call, observer or code of the program's runs under it.
#pragma once

#include <mutex>

#include "runtime/base/lock_order.hpp"

namespace ferry {

using DeviceMutex = OrderedMutex<LockRank::device>;
/// A function that takes one may release it for a while.
using Lock = std::unique_lock<DeviceMutex>;

}  // namespace ferry
