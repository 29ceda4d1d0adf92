// The driver acts on the thread's current context, which the user's CUDA code may change whenever
// it runs. So the plugin checks it once per run of calls, and puts a foreign one back afterwards.
#pragma once

#include "plugins/cuda/driver.hpp"

namespace ferry::cuda {

void begin_calls();
void end_calls();

/// Makes a context current for a scope, or for the enclosing run of calls.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() { end_calls(); }
};

/// Leaves the context current on this thread, unless the user has chosen one there.
void offer_context(CUcontext context);

/// Whether the plugin left the context current on this thread.
bool was_left_current(CUcontext context);

/// For one call that names a stream or an event. That either acts in their context or is refused,
/// whichever context is current, so the driver need not be asked first.
template <class Call>
void in_context(CUcontext context, const Call& call) {
  try {
    if (was_left_current(context)) return call();
  } catch (const Refused&) {  // NOLINT(bugprone-empty-catch): it gets another try.
  }
  const CurrentContext current(context);
  call();
}

}  // namespace ferry::cuda
