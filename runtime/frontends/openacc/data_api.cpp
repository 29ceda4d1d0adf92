// The OpenACC routines for mapped data and device memory.
#include <openacc.h>

#include <cstdlib>
#include <cstring>

#include "runtime/base/error.hpp"
#include "runtime/device/report/refusal_message.hpp"
#include "runtime/frontends/gcc/origin.hpp"
#include "runtime/frontends/gcc/porting/declared_arrays.hpp"
#include "runtime/frontends/openacc/call.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

using acc::Call;
using gcc::DeclaredArrays;
using gcc::Wish;

/// Runs `on_device` with the current device, or `on_host` if that is the plain host.
template <class OnDevice, class OnHost>
auto dispatch(const EntryPoint& name, int async, OnDevice on_device, OnHost on_host) {
  return fatal_on_error(name, [&] {
    Call call(acc_construct_runtime_api, async);
    Device* device = call.device();
    return device != nullptr ? on_device(call, *device) : on_host();
  });
}

/// Runs `step(device, queue)` between a start event and its end; nothing on the plain host.
template <class Step>
void move(const EntryPoint& name, int async, acc_event_t start, Step step) {
  const auto on_device = [&](Call& call, Device& device) {
    call.between(start, [&] { step(device, call.queue()); });
  };
  dispatch(name, async, on_device, [] {});
}

/// OpenACC says that nothing happens for zero bytes.
bool is_empty(const Device& device, size_t bytes) {
  if (bytes == 0 && device.rules() == Rules::libgomp) throw Error("the size is zero");
  return bytes == 0;
}

enum class Result : std::uint8_t { dropped, returned };

void* enter(const EntryPoint& name, void* data, size_t bytes, Copy copy, int async,
            Result use = Result::dropped) {
  void* result = data;
  move(name, async, acc_ev_enter_data_start, [&](Device& device, QueueChoice queue) {
    const HostRange range = HostRange::of(data, bytes);
    DeclaredArrays::follow(device, range, Wish::to_map);
    if (is_empty(device, bytes)) {
      result = device.pointer_for_program(range);
      return;
    }
    if (data == nullptr) throw Error("cannot map {} at a null pointer", size_text(bytes));
    LocalConstruct construct(1);
    const std::uint32_t item = construct->add(Item{.range = range, .copy = copy});
    construct->add(Argument::address(range.begin, range, item));
    device.enter(*construct, queue);
    result = to_pointer(construct->arguments.front().value);
    if (use == Result::returned) device.expose(range, Device::Exposure::incidental);
  });
  return result;
}

enum class Release : std::uint8_t { one, all };

void leave(const EntryPoint& name, void* data, size_t bytes, Copy copy, Release release,
           int async) {
  move(name, async, acc_ev_exit_data_start, [&](Device& device, QueueChoice queue) {
    if (bytes == 0) return;
    DeclaredArrays::follow(device, HostRange::of(data, bytes), Wish::to_unmap);
    LocalConstruct construct(1);
    construct->add(Item{
        .range = HostRange::of(data, bytes), .copy = copy, .finalize = release == Release::all});
    device.exit(*construct, queue);
  });
}

void update(const EntryPoint& name, void* data, size_t bytes, Copy copy, int async) {
  move(name, async, acc_ev_update_start, [&](Device& device, QueueChoice queue) {
    // Fortran passes null for an absent optional argument.
    if (data == nullptr || is_empty(device, bytes)) return;
    DeclaredArrays::follow(device, HostRange::of(data, bytes), Wish::to_find);
    const bool may_be_shared =
        device.info().runs_host_code != 0 && gcc::may_be_unlisted_global(host_address(data));
    LocalConstruct construct(1);
    construct->add(Item{.range = HostRange::of(data, bytes),
                        .copy = copy,
                        .if_absent = may_be_shared ? IfAbsent::skip : IfAbsent::fail,
                        .copies_pointers = device.rules() == Rules::libgomp});
    device.update(*construct, queue);
  });
}

HostRange slot_at(void** pointer) {
  return HostRange::of(static_cast<void*>(pointer), pointer_bytes);
}

void attach(const EntryPoint& name, void** pointer, int async) {
  move(name, async, acc_ev_enter_data_start, [&](Device& device, QueueChoice queue) {
    if (pointer == nullptr) throw Error("cannot attach through a null address");
    LocalConstruct construct(0);
    construct->add(Link{.slot = slot_at(pointer),
                        .value = host_address(*pointer),
                        .pointee = HostRange::of(*pointer, 1)});
    device.enter(*construct, queue);
  });
}

void detach(const EntryPoint& name, void** pointer, Release release, int async) {
  move(name, async, acc_ev_exit_data_start, [&](Device& device, QueueChoice queue) {
    LocalConstruct construct(0);
    construct->add(Link{.slot = slot_at(pointer), .finalize = release == Release::all});
    device.exit(*construct, queue);
  });
}

enum class Direction : std::uint8_t { to_device, from_device, within_device };

void copy_bytes(const EntryPoint& name, Direction direction, void* to, void* from, size_t bytes,
                int async) {
  const auto on_device = [&](const Call& call, Device& device) {
    const QueueChoice queue = call.queue();
    switch (direction) {
      case Direction::to_device:
        return device.upload(device_address(to), HostRange::of(from, bytes), queue);
      case Direction::from_device:
        return device.download(HostRange::of(to, bytes), device_address(from), queue);
      case Direction::within_device:
        return device.copy(device_address(to), DeviceRange::of(from, bytes), queue);
    }
  };
  dispatch(name, async, on_device, [&] {
    if (bytes > 0) std::memmove(to, from, bytes);
  });
}

DeviceAddress present_at(Device& device, const void* data, size_t bytes) {
  const HostRange range = HostRange::of(data, bytes);
  if (const auto address = device.present().find(range)) return *address;
  throw Error("{} is not present on {}; map it first", describe(range), device.backend().label());
}

void copy_between_devices(const EntryPoint& name, void* to, void* from, size_t bytes, int to_number,
                          int from_number, int async) {
  fatal_on_error(name, [&] {
    if (bytes == 0) return;
    if (acc::current_choice().target == acc::Target::plain_host) {
      std::memmove(to, from, bytes);
      return;
    }
    Call call(acc_construct_runtime_api, async);
    Device& target = call.device(to_number);
    Device& source = call.device(from_number);
    const DeviceAddress address = present_at(target, to, bytes);
    const DeviceRange original{present_at(source, from, bytes), bytes};
    if (&target == &source) return source.copy(address, original, call.queue());
    target.copy_from(address, source, original, QueueChoice::after_queued());
  });
}

void throw_if(const UserMemory::Objection& objection) {
  if (objection) throw Error("{}", *objection);
}

}  // namespace

extern "C" {

void* acc_copyin(void* data, size_t bytes) noexcept {
  return enter(__func__, data, bytes, Copy::to_device, acc_async_sync, Result::returned);
}
void acc_copyin_async(void* data, size_t bytes, int queue) noexcept {
  enter(__func__, data, bytes, Copy::to_device, queue);
}
void* acc_create(void* data, size_t bytes) noexcept {
  return enter(__func__, data, bytes, Copy::none, acc_async_sync, Result::returned);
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
  const auto on_device = [&](Call& /*call*/, Device& device) {
    if (bytes == 0 && device.rules() == Rules::libgomp) return 0;
    DeclaredArrays::follow(device, HostRange::of(data, bytes), Wish::to_ask);
    return device.present().find(HostRange::of(data, bytes)) ? 1 : 0;
  };
  return dispatch(__func__, acc_async_sync, on_device, [&] { return data != nullptr ? 1 : 0; });
}

void* acc_deviceptr(void* data) noexcept {
  const auto on_device = [&](Call& /*call*/, Device& device) {
    DeclaredArrays::follow(device, HostRange::of(data, 0), Wish::to_find);
    return device.pointer_for_program(HostRange::of(data, 0));
  };
  return dispatch(__func__, acc_async_sync, on_device, [&] { return data; });
}

void* acc_hostptr(void* device_data) noexcept {
  const auto on_device = [&](Call& /*call*/, Device& device) {
    return to_pointer(device.present().find(device_address(device_data)).value_or(0));
  };
  return dispatch(__func__, acc_async_sync, on_device, [&] { return device_data; });
}

void* acc_malloc(size_t bytes) noexcept {
  const auto on_device = [&](Call& call, Device& device) {
    const auto address = device.user_memory().allocate(bytes);
    if (address) call.report(acc_ev_alloc, {{0, bytes}, *address});
    return to_pointer(address.value_or(DeviceAddress::null));
  };
  return dispatch(__func__, acc_async_sync, on_device,
                  [&] { return bytes == 0 ? nullptr : std::malloc(bytes); });
}

void acc_free(void* device_data) noexcept {
  if (device_data == nullptr) return;
  const auto on_device = [&](Call& call, Device& device) {
    const DeviceAddress address = device_address(device_data);
    const size_t bytes = device.user_memory().free(address);
    call.report(acc_ev_free, {{0, bytes}, address});
  };
  dispatch(__func__, acc_async_sync, on_device, [&] { std::free(device_data); });
}

void acc_map_data(void* data, void* device_data, size_t bytes) noexcept {
  const auto on_device = [&](Call& call, Device& device) {
    const DeviceAddress address = device_address(device_data);
    DeclaredArrays::follow(device, HostRange::of(data, bytes), Wish::to_map);
    throw_if(device.user_memory().associate(HostRange::of(data, bytes), address,
                                            UserMemory::Aliasing::refused));
    call.report(acc_ev_create, {HostRange::of(data, bytes), address});
  };
  dispatch(__func__, acc_async_sync, on_device, [&] {
    if (data != device_data) throw Error("on the plain host, data can only be mapped to itself");
  });
}

void acc_unmap_data(void* data) noexcept {
  const auto on_device = [&](Call& call, Device& device) {
    const std::vector<Transfer> found = device.present().mappings_in(HostRange::of(data, 1));
    throw_if(device.user_memory().disassociate(host_address(data)));
    for (const Transfer& mapping : found) call.report(acc_ev_delete, mapping);
  };
  dispatch(__func__, acc_async_sync, on_device, [] {});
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

void acc_memcpy_d2d(void* to, void* from, size_t bytes, int to_number, int from_number) noexcept {
  copy_between_devices(__func__, to, from, bytes, to_number, from_number, acc_async_sync);
}
void acc_memcpy_d2d_async(void* to, void* from, size_t bytes, int to_number, int from_number,
                          int queue) noexcept {
  copy_between_devices(__func__, to, from, bytes, to_number, from_number, queue);
}

}  // extern "C"
