// The short way for a small synchronous data directive on an idle device whose memory the host can
// address. It takes less time than handing the mutex back and forth, so it is done under the mutex,
// with no queue and no ticket. The plan is the same as on the long way.
#pragma once

#include "runtime/device/device_state.hpp"

namespace ferry {

// Each returns false, and has changed nothing, if the construct must take the long way.
bool enter_directly(DeviceState& state, Construct& construct, QueueChoice queue);
bool exit_directly(DeviceState& state, const Construct& construct, QueueChoice queue);
bool update_directly(DeviceState& state, const Construct& construct, QueueChoice queue);
bool update_range_directly(DeviceState& state, HostRange range, Copy way);

}  // namespace ferry
