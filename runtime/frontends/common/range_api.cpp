// Ranges that the program names, for the profile, the trace and NVTX.
#include <ferry/ferry.h>

#include "runtime/base/error.hpp"
#include "runtime/events/range_stack.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

/// Null if nothing shows them.
Observer* observer_of_ranges() {
  Observer* observer = platform().observer();
  return observer != nullptr && observer->detail() >= Observer::Detail::contexts ? observer
                                                                                 : nullptr;
}

void begin_range(std::string_view name) {
  Observer* observer = observer_of_ranges();
  if (observer == nullptr) return range_stack::push_unnamed();
  observer->observe({}, {event::RangeBegan{name, range_stack::push(name)}, current_site()});
}

void end_range() {
  if (!range_stack::pop())
    throw Error("this thread is in no range; each pop needs a push of its own, on the same thread");
  if (Observer* observer = observer_of_ranges())
    observer->observe({}, {event::RangeEnded{}, current_site()});
}

}  // namespace

extern "C" {

void ferry_range_push(const char* name) {
  fatal_on_error(__func__, [&] {
    if (name == nullptr) throw Error("the name is a null pointer");
    begin_range(name);
  });
}

void ferry_range_pop() { fatal_on_error(__func__, end_range); }

/// Fortran passes a string's length last. It is padded with blanks, or ends as it would for C.
void ferry_range_push_(const char* characters, std::size_t length) {
  fatal_on_error("ferry_range_push", [&] {
    std::string_view name(characters, length);
    name = name.substr(0, name.find('\0'));
    begin_range(name.substr(0, name.find_last_not_of(' ') + 1));
  });
}

void ferry_range_pop_() { fatal_on_error("ferry_range_pop", end_range); }

}  // extern "C"
