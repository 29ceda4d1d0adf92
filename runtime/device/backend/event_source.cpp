#include "runtime/device/backend/event_source.hpp"

#include <cassert>

#include "runtime/base/lock_order.hpp"
#include "runtime/device/backend/backend.hpp"

namespace ferry {

void EventSource::tell_observer(const Event& event) const {
  assert(!HeldLocks::has(LockRank::device));
  if (observer_ != nullptr) observer_->observe(backend_.label(), event);
}

void EventSource::dispatch(const Event& event, bool is_end) const {
  // A tool's own code is not part of the work that it is told of.
  if (!is_end) tell_tool(event);
  if (wants(Observer::Detail::operations)) tell_observer(event);
  if (is_end) tell_tool(event);
}

void EventSource::tell_tool(const Event& event) const {
  if (call_observer != nullptr)
    backend_.outside_batch([&] { call_observer->observe(backend_.label(), event); });
}

}  // namespace ferry
