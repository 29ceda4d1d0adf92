// The OpenACC routines for choosing, starting and stopping devices, and for asking about them.
#include <openacc.h>

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openacc/call.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.
using acc::Target;

namespace {

/// The device that a property is asked of; nothing for the plain host and for a missing one.
std::optional<int> described_device(int number, acc_device_t type) {
  if (type == acc_device_current) {
    if (acc::current_choice().target == Target::plain_host) return {};
    return acc::current_choice().number;
  }
  if (acc::target_of(type) != Target::devices) return {};
  if (number < 0 || number >= platform().device_count()) return {};
  return number;
}

/// For a device that `described_device` does not know.
bool is_plain_host(int number, acc_device_t type) {
  return type == acc_device_current || (type == acc_device_host && number == 0);
}

void check_host_number(Target target, int number) {
  if (target == Target::plain_host && number > 0) {
    throw Error("device {} of type host was asked for, but there is only device 0", number);
  }
}

/// Starting it now reports a missing one here, and gives CUDA code that follows its context.
void select(acc_device_t type, acc::Choice choice) {
  acc::Call(acc_construct_runtime_api).start(type, choice.target, choice.number);
  acc::make_current(choice);
}

acc::Choice current_of(acc_device_t type) {
  return {acc::required_target(type), acc::current_choice().number};
}

}  // namespace

extern "C" {

int acc_get_num_devices(acc_device_t type) noexcept {
  return fatal_on_error(__func__, [&] {
    const auto target = acc::target_of(type);
    if (!target) return 0;
    return *target == Target::plain_host ? 1 : platform().device_count();
  });
}

void acc_set_device_type(acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] { select(type, current_of(type)); });
}

acc_device_t acc_get_device_type() noexcept {
  return fatal_on_error(__func__, [] {
    if (acc::is_starting_device()) return acc_device_none;
    if (acc::current_choice().target == Target::plain_host) return acc_device_host;
    return static_cast<acc_device_t>(platform().info(0).openacc_type);
  });
}

void acc_set_device_num(int number, acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] {
    const Target target =
        type == acc_device_none ? acc::current_choice().target : acc::required_target(type);
    check_host_number(target, number);
    const auto default_number = static_cast<int>(platform().settings().openacc_number);
    select(type, {target, number < 0 ? default_number : number});
  });
}

int acc_get_device_num(acc_device_t type) noexcept {
  return fatal_on_error(__func__, [&] {
    const auto target = acc::target_of(type);
    if (!target) return -1;
    return *target == Target::plain_host ? 0 : acc::current_choice().number;
  });
}

size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) noexcept {
  return fatal_on_error(__func__, [&]() -> size_t {
    const auto described = described_device(number, type);
    if (!described)
      return property == acc_property_shared_memory_support && is_plain_host(number, type) ? 1 : 0;
    if (property == acc_property_memory) return device(*described).user_memory().capacity();
    return property == acc_property_free_memory ? device(*described).user_memory().free_bytes() : 0;
  });
}

const char* acc_get_property_string(int number, acc_device_t type,
                                    acc_device_property_t property) noexcept {
  return fatal_on_error(__func__, [&]() -> const char* {
    static constexpr FerryDeviceInfo plain_host = [] {
      FerryDeviceInfo info{};
      std::ranges::copy("host", info.name);
      std::ranges::copy("Ferry", info.vendor);
      std::ranges::copy(FERRY_VERSION, info.driver);
      return info;
    }();
    const auto described = described_device(number, type);
    if (!described && !is_plain_host(number, type)) return nullptr;
    const FerryDeviceInfo& info = described ? platform().info(*described) : plain_host;
    if (property == acc_property_name) return info.name;
    if (property == acc_property_vendor) return info.vendor;
    return property == acc_property_driver ? info.driver : nullptr;
  });
}

void acc_init(acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] {
    const acc::Choice choice = current_of(type);
    if (follows_libgomp() && acc::is_started(choice.target, choice.number)) {
      throw Error("the device has been started before");
    }
    select(type, choice);
  });
}

void acc_init_device(int number, acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] {
    const Target target = acc::required_target(type);
    check_host_number(target, number);
    acc::Call(acc_construct_runtime_api).start(type, target, number);
  });
}

void acc_shutdown(acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] {
    const Target target = acc::required_target(type);
    bool any_started = false;
    for (int number = 0; number < acc_get_num_devices(type); ++number) {
      any_started |= acc::is_started(target, number);
      acc::Call(acc_construct_runtime_api).shut_down(target, number);
    }
    if (follows_libgomp() && !any_started) throw Error("no device of that type has been started");
  });
}

void acc_shutdown_device(int number, acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] {
    const Target target = acc::required_target(type);
    check_host_number(target, number);
    acc::Call(acc_construct_runtime_api).shut_down(target, number);
  });
}

int acc_on_device(int type) noexcept {
  const bool on_device = acc::is_in_region()
                             ? type == acc_device_ferry_host || type == acc_device_not_host
                             : type == acc_device_host || type == acc_device_none;
  return on_device ? 1 : 0;
}

}  // extern "C"
