// Hands a device's events to the process's observer, and to the tool of the call in progress. Any
// thread may use it, though never under the device's mutex.
#pragma once

#include "runtime/events/observer.hpp"
#include "runtime/source/site.hpp"

namespace ferry {

class Backend;

class EventSource {
 public:
  /// `observer` may be null.
  EventSource(const Backend& backend, Observer* observer)
      : backend_(backend),
        observer_(observer),
        detail_(observer != nullptr ? observer->detail() : Observer::Detail::totals) {}

  [[nodiscard]] bool is_observed() const {
    return detail_ != Observer::Detail::totals || call_observer != nullptr;
  }
  [[nodiscard]] bool wants(Observer::Detail detail) const { return detail_ >= detail; }

  template <class What>
  void emit(const What& what) const {
    if (is_observed()) send(what);
  }
  /// For the events that come only with Observer::Detail::calls.
  template <class What>
  void emit_detail(const What& what) const {
    if (wants(Observer::Detail::calls)) send(what);
  }
  /// For an event that is not the doing of this thread's call.
  void tell_observer(const Event& event) const;

 private:
  template <class What>
  [[gnu::noinline]] void send(const What& what) const {
    dispatch({what, current_site()}, event::is_end<What>);
  }
  void dispatch(const Event& event, bool is_end) const;
  void tell_tool(const Event& event) const;

  const Backend& backend_;
  Observer* observer_;
  Observer::Detail detail_;
};

}  // namespace ferry
