#include "runtime/device/backend/backend.hpp"

#include <utility>

#include "runtime/base/error.hpp"

namespace ferry {

Backend::Backend(const Plugin& plugin, int ordinal, Observer* observer)
    : plugin_(plugin),
      ordinal_(ordinal),
      info_(plugin.devices.at(static_cast<std::size_t>(ordinal))),
      label_(text("{}:{}", plugin.name, ordinal)),
      observer_(observer),
      detail_(observer != nullptr ? observer->detail() : Observer::Detail::totals) {
  check(table().open_device(ordinal, &handle_), "start");
  emit({.kind = Event::Kind::device_opened, .name = info_.name, .bytes = info_.memory_bytes});
}

Backend::~Backend() { table().close_device(handle_); }

void Backend::dispatch(Event event) const {
  if (event.site == Site::unknown) event.site = current_site();
  // A tool's own code is not part of the work that it is told of.
  if (!event.is_end) tell_tool(event);
  if (detail_ != Observer::Detail::totals) observer_->observe(label_, event);
  if (event.is_end) tell_tool(event);
}

void Backend::tell_tool(const Event& event) const {
  if (call_observer != nullptr) outside_batch([&] { call_observer->observe(label_, event); });
}

void Backend::outside_batch(const std::function<void()>& code) const {
  const int depth = std::exchange(Batch::depth, 0);
  if (depth > 0 && table().end_calls != nullptr) table().end_calls();
  code();
  if (depth > 0 && table().begin_calls != nullptr) table().begin_calls();
  Batch::depth = depth;
}

void Backend::fail(FerryStatus status, const std::string& action) const {
  Error error = status == FERRY_KERNEL_FAILED
                    ? Error("a kernel failed on {}: {}", label_, table().last_error())
                    : Error("{} could not {}: {}", label_, action, table().last_error());
  throw std::move(error).with(suspects ? suspects() : std::vector<std::string>{});
}

}  // namespace ferry
