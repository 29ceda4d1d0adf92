// The OpenACC routines for mapped data and device memory.
#include <openacc.h>

#include <cstdlib>
#include <cstring>

#include "runtime/base/error.hpp"
#include "runtime/frontends/openacc/context.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

/// Runs `on_device` with the current device, or `on_host` if that is the plain host.
template <class OnDevice, class OnHost>
auto dispatch(const char* call, OnDevice on_device, OnHost on_host) {
  return fatal_on_error(call, [&] {
    Device* device = acc::current_device();
    return device != nullptr ? on_device(*device) : on_host();
  });
}

template <class OnDevice>
void dispatch(const char* call, OnDevice on_device) {
  dispatch(call, on_device, [] {});
}

void* enter(const char* call, void* data, size_t bytes, Copy copy, int async) {
  const auto on_device = [&](Device& device) -> void* {
    const HostRange range = HostRange::of(data, bytes);
    if (bytes == 0) return to_pointer(device.find(range).value_or(DeviceAddress::null));
    if (data == nullptr) throw Error("cannot map {} at a null pointer", size_text(bytes));
    LocalConstruct construct(1);
    const std::uint32_t item = construct->add(Item{.range = range, .copy = copy});
    construct->add(Argument::address(range.begin, range, item));
    device.enter(*construct, acc::queue_for(async));
    return to_pointer(construct->arguments.front().value);
  };
  return dispatch(call, on_device, [&] { return data; });
}

enum class Release : std::uint8_t { one, all };

void leave(const char* call, void* data, size_t bytes, Copy copy, Release release, int async) {
  dispatch(call, [&](Device& device) {
    if (bytes == 0) return;
    LocalConstruct construct(1);
    construct->add(Item{
        .range = HostRange::of(data, bytes), .copy = copy, .finalize = release == Release::all});
    device.exit(*construct, acc::queue_for(async));
  });
}

void update(const char* call, void* data, size_t bytes, Copy copy, int async) {
  dispatch(call, [&](Device& device) {
    // Fortran passes null for an absent optional argument.
    if (bytes == 0 || data == nullptr) return;
    LocalConstruct construct(1);
    construct->add(
        Item{.range = HostRange::of(data, bytes), .copy = copy, .if_absent = IfAbsent::fail});
    device.update(*construct, acc::queue_for(async));
  });
}

HostRange slot_at(void** pointer) {
  return HostRange::of(static_cast<void*>(pointer), pointer_bytes);
}

void attach(const char* call, void** pointer, int async) {
  dispatch(call, [&](Device& device) {
    if (pointer == nullptr) throw Error("cannot attach through a null address");
    LocalConstruct construct(0);
    construct->add(Link{.slot = slot_at(pointer),
                        .value = host_address(*pointer),
                        .pointee = HostRange::of(*pointer, 1)});
    device.enter(*construct, acc::queue_for(async));
  });
}

void detach(const char* call, void** pointer, Release release, int async) {
  dispatch(call, [&](Device& device) {
    LocalConstruct construct(0);
    construct->add(Link{.slot = slot_at(pointer), .finalize = release == Release::all});
    device.exit(*construct, acc::queue_for(async));
  });
}

enum class Direction : std::uint8_t { to_device, from_device, within_device };

void copy_bytes(const char* call, Direction direction, void* to, void* from, size_t bytes,
                int async) {
  const auto on_device = [&](Device& device) {
    const QueueChoice queue = acc::queue_for(async);
    switch (direction) {
      case Direction::to_device:
        return device.upload(device_address(to), HostRange::of(from, bytes), queue);
      case Direction::from_device:
        return device.download(HostRange::of(to, bytes), device_address(from), queue);
      case Direction::within_device:
        return device.copy(device_address(to), DeviceRange::of(from, bytes), queue);
    }
  };
  dispatch(call, on_device, [&] {
    if (bytes > 0) std::memmove(to, from, bytes);
  });
}

void throw_if(const Device::Objection& objection) {
  if (objection) throw Error("{}", *objection);
}

}  // namespace

extern "C" {

void* acc_copyin(void* data, size_t bytes) noexcept {
  return enter(__func__, data, bytes, Copy::to_device, acc_async_sync);
}
void acc_copyin_async(void* data, size_t bytes, int queue) noexcept {
  enter(__func__, data, bytes, Copy::to_device, queue);
}
void* acc_create(void* data, size_t bytes) noexcept {
  return enter(__func__, data, bytes, Copy::none, acc_async_sync);
}
void acc_create_async(void* data, size_t bytes, int queue) noexcept {
  enter(__func__, data, bytes, Copy::none, queue);
}
void* acc_present_or_copyin(void* data, size_t bytes) noexcept { return acc_copyin(data, bytes); }
void* acc_present_or_create(void* data, size_t bytes) noexcept { return acc_create(data, bytes); }
void* acc_pcopyin(void* data, size_t bytes) noexcept { return acc_copyin(data, bytes); }
void* acc_pcreate(void* data, size_t bytes) noexcept { return acc_create(data, bytes); }

void acc_copyout(void* data, size_t bytes) noexcept {
  leave(__func__, data, bytes, Copy::to_host, Release::one, acc_async_sync);
}
void acc_copyout_async(void* data, size_t bytes, int queue) noexcept {
  leave(__func__, data, bytes, Copy::to_host, Release::one, queue);
}
void acc_copyout_finalize(void* data, size_t bytes) noexcept {
  leave(__func__, data, bytes, Copy::to_host, Release::all, acc_async_sync);
}
void acc_copyout_finalize_async(void* data, size_t bytes, int queue) noexcept {
  leave(__func__, data, bytes, Copy::to_host, Release::all, queue);
}
void acc_delete(void* data, size_t bytes) noexcept {
  leave(__func__, data, bytes, Copy::none, Release::one, acc_async_sync);
}
void acc_delete_async(void* data, size_t bytes, int queue) noexcept {
  leave(__func__, data, bytes, Copy::none, Release::one, queue);
}
void acc_delete_finalize(void* data, size_t bytes) noexcept {
  leave(__func__, data, bytes, Copy::none, Release::all, acc_async_sync);
}
void acc_delete_finalize_async(void* data, size_t bytes, int queue) noexcept {
  leave(__func__, data, bytes, Copy::none, Release::all, queue);
}

void acc_update_device(void* data, size_t bytes) noexcept {
  update(__func__, data, bytes, Copy::to_device, acc_async_sync);
}
void acc_update_device_async(void* data, size_t bytes, int queue) noexcept {
  update(__func__, data, bytes, Copy::to_device, queue);
}
void acc_update_self(void* data, size_t bytes) noexcept {
  update(__func__, data, bytes, Copy::to_host, acc_async_sync);
}
void acc_update_self_async(void* data, size_t bytes, int queue) noexcept {
  update(__func__, data, bytes, Copy::to_host, queue);
}

void acc_attach(void** pointer) noexcept { attach(__func__, pointer, acc_async_sync); }
void acc_attach_async(void** pointer, int queue) noexcept { attach(__func__, pointer, queue); }
void acc_detach(void** pointer) noexcept {
  detach(__func__, pointer, Release::one, acc_async_sync);
}
void acc_detach_async(void** pointer, int queue) noexcept {
  detach(__func__, pointer, Release::one, queue);
}
void acc_detach_finalize(void** pointer) noexcept {
  detach(__func__, pointer, Release::all, acc_async_sync);
}
void acc_detach_finalize_async(void** pointer, int queue) noexcept {
  detach(__func__, pointer, Release::all, queue);
}

int acc_is_present(void* data, size_t bytes) noexcept {
  return dispatch(
      __func__, [&](Device& device) { return device.find(HostRange::of(data, bytes)) ? 1 : 0; },
      [&] { return data != nullptr ? 1 : 0; });
}

void* acc_deviceptr(void* data) noexcept {
  const auto on_device = [&](Device& device) {
    return to_pointer(device.find(HostRange::of(data, 0)).value_or(DeviceAddress::null));
  };
  return dispatch(__func__, on_device, [&] { return data; });
}

void* acc_hostptr(void* device_data) noexcept {
  const auto on_device = [&](Device& device) {
    return to_pointer(device.find(device_address(device_data)).value_or(0));
  };
  return dispatch(__func__, on_device, [&] { return device_data; });
}

void* acc_malloc(size_t bytes) noexcept {
  const auto on_device = [&](Device& device) {
    return to_pointer(device.allocate(bytes).value_or(DeviceAddress::null));
  };
  return dispatch(__func__, on_device, [&] { return bytes == 0 ? nullptr : std::malloc(bytes); });
}

void acc_free(void* device_data) noexcept {
  if (device_data == nullptr) return;
  dispatch(
      __func__, [&](Device& device) { device.free(device_address(device_data)); },
      [&] { std::free(device_data); });
}

void acc_map_data(void* data, void* device_data, size_t bytes) noexcept {
  const auto on_device = [&](Device& device) {
    throw_if(device.associate(HostRange::of(data, bytes), device_address(device_data),
                              Device::Aliasing::refused));
  };
  dispatch(__func__, on_device, [&] {
    if (data != device_data) throw Error("on the plain host, data can only be mapped to itself");
  });
}

void acc_unmap_data(void* data) noexcept {
  dispatch(__func__, [&](Device& device) { throw_if(device.disassociate(host_address(data))); });
}

void acc_memcpy_to_device(void* to, void* from, size_t bytes) noexcept {
  copy_bytes(__func__, Direction::to_device, to, from, bytes, acc_async_sync);
}
void acc_memcpy_to_device_async(void* to, void* from, size_t bytes, int queue) noexcept {
  copy_bytes(__func__, Direction::to_device, to, from, bytes, queue);
}
void acc_memcpy_from_device(void* to, void* from, size_t bytes) noexcept {
  copy_bytes(__func__, Direction::from_device, to, from, bytes, acc_async_sync);
}
void acc_memcpy_from_device_async(void* to, void* from, size_t bytes, int queue) noexcept {
  copy_bytes(__func__, Direction::from_device, to, from, bytes, queue);
}
void acc_memcpy_device(void* to, void* from, size_t bytes) noexcept {
  copy_bytes(__func__, Direction::within_device, to, from, bytes, acc_async_sync);
}
void acc_memcpy_device_async(void* to, void* from, size_t bytes, int queue) noexcept {
  copy_bytes(__func__, Direction::within_device, to, from, bytes, queue);
}

}  // extern "C"
