#include "runtime/device/backend/open_device.hpp"

#include <utility>

#include "runtime/base/error.hpp"

namespace ferry {

OpenDevice::OpenDevice(const Plugin& plugin, int ordinal, const std::string& label)
    : table_(plugin.table), label_(label) {
  check(table().open_device(ordinal, &handle_), "start");
}

void OpenDevice::fail(FerryStatus status, const std::string& action) const {
  Error error = status == FERRY_KERNEL_FAILED
                    ? Error("a kernel failed on {}: {}", label_, table().last_error())
                    : Error("{} could not {}: {}", label_, action, table().last_error());
  throw std::move(error).with(suspects_ ? suspects_() : std::vector<std::string>{});
}

}  // namespace ferry
