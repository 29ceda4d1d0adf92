#include "plugins/cuda/current_context.hpp"

#include "plugins/cuda/driver.hpp"

namespace ferry::cuda {
namespace {

struct ThreadState {
  int depth = 0;
  /// Known to be current, within a run of calls.
  CUcontext checked = nullptr;
  /// The user's, to put back.
  CUcontext displaced = nullptr;
  /// The last one that the plugin made current. It stays so if it displaced none, which lets CUDA
  /// code follow acc_set_device_num.
  CUcontext ours = nullptr;
  /// Current when the plugin last looked, unless that displaced another.
  CUcontext left = nullptr;
  /// The last one that the plugin needed.
  CUcontext used = nullptr;
};

thread_local ThreadState state;

void make_current(CUcontext context) {
  CUcontext current = state.checked;
  if (current == nullptr) {
    FERRY_CUDA(cuCtxGetCurrent, &current);
    if (current != context && current != state.ours) state.displaced = current;
  }
  if (current != context) {
    FERRY_CUDA(cuCtxSetCurrent, context);
    if (state.displaced == nullptr) state.ours = context;
  }
  state.checked = state.used = context;
  state.left = state.displaced == nullptr ? context : nullptr;
}

}  // namespace

void begin_calls() { ++state.depth; }

void end_calls() {
  if (--state.depth > 0) return;
  if (state.displaced != nullptr) driver.cuCtxSetCurrent(state.displaced);
  state.displaced = nullptr;
  state.checked = nullptr;
}

bool was_left_current(CUcontext context) { return state.left == context; }

void offer_context(CUcontext context) {
  if (state.used != context) const CurrentContext current(context);
}

CurrentContext::CurrentContext(CUcontext context) {
  if (state.checked != context) make_current(context);
  begin_calls();
}

}  // namespace ferry::cuda
