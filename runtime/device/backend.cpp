#include "runtime/device/backend.hpp"

#include "runtime/base/error.hpp"

namespace ferry {

Backend::Backend(const Plugin& plugin, int ordinal, Observer* observer)
    : plugin_(plugin),
      ordinal_(ordinal),
      info_(plugin.devices.at(static_cast<std::size_t>(ordinal))),
      label_(text("{}:{}", plugin.name, ordinal)),
      observer_(observer) {
  check(table().open_device(ordinal, &handle_), "start");
  emit({.kind = Event::Kind::device_opened, .name = info_.name, .bytes = info_.memory_bytes});
}

Backend::~Backend() { table().close_device(handle_); }

void Backend::fail(const char* action) const {
  throw Error("{} could not {}: {}", label_, action, table().last_error());
}

}  // namespace ferry
