// The OpenACC routines for choosing devices, asking about them, and waiting for their queues.
#include <openacc.h>

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openacc/context.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.
using acc::Target;

namespace {

/// The device that a property is asked of; nothing for the plain host and for a missing one.
std::optional<int> described_device(int number, acc_device_t type) {
  if (type == acc_device_current) {
    if (acc::current_target() == Target::plain_host) return {};
    return acc::current_number();
  }
  if (acc::target_of(type) != Target::devices) return {};
  if (number < 0 || number >= platform().device_count()) return {};
  return number;
}

void select_type(acc_device_t type) {
  acc::make_current(acc::required_target(type), acc::current_number());
}

bool is_idle(std::optional<int> queue) {
  if (queue && acc::queue_for(*queue).blocks()) return true;
  Device* device = acc::current_device();
  return device == nullptr || device->is_idle(queue);
}

Device* current_cuda_device() {
  Device* device = acc::current_device();
  return device != nullptr && device->info().openacc_type == acc_device_nvidia ? device : nullptr;
}

void* native_handle(void* (*FerryPlugin::*operation)(FerryDevice*)) {
  const Device* device = current_cuda_device();
  if (device == nullptr || device->backend().table().*operation == nullptr) return nullptr;
  return (device->backend().table().*operation)(device->backend().handle());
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
  fatal_on_error(__func__, [&] { select_type(type); });
}

acc_device_t acc_get_device_type() noexcept {
  return fatal_on_error(__func__, [] {
    if (acc::current_target() == Target::plain_host) return acc_device_host;
    return static_cast<acc_device_t>(platform().info(0).openacc_type);
  });
}

void acc_set_device_num(int number, acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] {
    const Target target =
        type == acc_device_none ? acc::current_target() : acc::required_target(type);
    if (target == Target::plain_host && number > 0) {
      throw Error("device {} of type host was asked for, but there is only device 0", number);
    }
    const auto default_number = static_cast<int>(platform().settings().openacc_number);
    acc::make_current(target, number < 0 ? default_number : number);
  });
}

int acc_get_device_num(acc_device_t type) noexcept {
  return fatal_on_error(__func__, [&] {
    const auto target = acc::target_of(type);
    if (!target) return -1;
    return *target == Target::plain_host ? 0 : acc::current_number();
  });
}

size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) noexcept {
  return fatal_on_error(__func__, [&]() -> size_t {
    const auto described = described_device(number, type);
    if (!described) return 0;
    if (property == acc_property_memory) return device(*described).capacity();
    return property == acc_property_free_memory ? device(*described).free_bytes() : 0;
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
    const bool of_host = type == acc_device_current || (type == acc_device_host && number == 0);
    if (!described && !of_host) return nullptr;
    const FerryDeviceInfo& info = described ? platform().info(*described) : plain_host;
    if (property == acc_property_name) return info.name;
    if (property == acc_property_vendor) return info.vendor;
    return property == acc_property_driver ? info.driver : nullptr;
  });
}

void acc_init(acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] { select_type(type); });
}

void acc_shutdown(acc_device_t type) noexcept {
  fatal_on_error(__func__, [&] {
    if (acc::required_target(type) == Target::plain_host) return;
    for (int number = 0; number < platform().device_count(); ++number) platform().shut_down(number);
  });
}

int acc_on_device(int type) noexcept {
  const bool on_device = acc::is_in_region()
                             ? type == acc_device_ferry_host || type == acc_device_not_host
                             : type == acc_device_host || type == acc_device_none;
  return on_device ? 1 : 0;
}

int acc_async_test(int queue) noexcept {
  return fatal_on_error(__func__, [&] { return is_idle(queue) ? 1 : 0; });
}

int acc_async_test_all() noexcept {
  return fatal_on_error(__func__, [] { return is_idle({}) ? 1 : 0; });
}

void acc_wait(int queue) noexcept {
  fatal_on_error(__func__, [&] { acc::wait(queue, acc_async_sync); });
}

void acc_wait_async(int awaited, int queue) noexcept {
  fatal_on_error(__func__, [&] { acc::wait(awaited, queue); });
}

void acc_wait_all() noexcept {
  fatal_on_error(__func__, [] { acc::wait({}, acc_async_sync); });
}

void acc_wait_all_async(int queue) noexcept {
  fatal_on_error(__func__, [&] { acc::wait({}, queue); });
}

void acc_async_wait(int queue) noexcept { acc_wait(queue); }
void acc_async_wait_all() noexcept { acc_wait_all(); }

void* acc_get_current_cuda_device() noexcept {
  return fatal_on_error(__func__, [] { return native_handle(&FerryPlugin::native_device); });
}

void* acc_get_current_cuda_context() noexcept {
  return fatal_on_error(__func__, [] { return native_handle(&FerryPlugin::native_context); });
}

void* acc_get_cuda_stream(int queue) noexcept {
  return fatal_on_error(__func__, [&]() -> void* {
    // Synchronous work is ordered with CUDA's default stream, whose handle is null.
    Device* device = acc::queue_for(queue).blocks() ? nullptr : current_cuda_device();
    return device == nullptr ? nullptr : device->native_queue(queue);
  });
}

int acc_set_cuda_stream(int /*queue*/, void* /*stream*/) noexcept {
  if (fatal_on_error(__func__, current_cuda_device) == nullptr) return 0;
  unsupported(__func__, "replacing a queue's stream; use acc_get_cuda_stream");
}

}  // extern "C"
