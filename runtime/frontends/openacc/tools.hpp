// The callbacks that tools have registered through the OpenACC profiling interface.
#pragma once

#include <acc_prof.h>

namespace ferry::acc {

/// Whether a tool listens to this thread. The first call loads the tools, and throws if one of
/// those that ACC_PROFLIB names cannot be used.
bool has_tools();

/// `is_end` events go to the callbacks in reverse order.
void call_tools(acc_prof_info& about, acc_event_info& event, acc_api_info& api, bool is_end);

}  // namespace ferry::acc
