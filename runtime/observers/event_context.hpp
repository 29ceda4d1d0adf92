// The place and the named range that an event counts for.
#pragma once

#include "runtime/events/observer.hpp"
#include "runtime/events/range_stack.hpp"
#include "runtime/source/construct_place.hpp"

namespace ferry {

/// Its place is never null. This may read files, so call it before taking a lock.
inline CallContext context_of(const Event& event) {
  const auto* work = std::get_if<event::DeviceWork>(&event.what);
  const CallContext& context = work != nullptr ? work->context : call_context;
  if (context.place != nullptr && context.site == event.site) return context;
  // Not all that a device does is part of a call.
  return {event.site, &place_of_site(event.site),
          work != nullptr ? nullptr : range_stack::current()};
}

}  // namespace ferry
