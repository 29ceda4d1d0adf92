#include "runtime/device/backend/stream.hpp"

#include "runtime/base/text.hpp"
#include "runtime/device/backend/open_device.hpp"

namespace ferry {

Stream::~Stream() {
  if (is_open()) device_.table().destroy_queue(handle_);
}

void Stream::open(FerryQueueKind kind) {
  device_.check(device_.table().create_queue(device_.handle(), kind, &handle_), "create a queue");
}

void Stream::upload(DeviceRange to, const void* from, const char* action) const {
  device_.check(device_.table().upload(handle_, bits(to.begin), from, to.size), action);
}

void Stream::download(void* to, DeviceRange from, const char* action) const {
  device_.check(device_.table().download(handle_, to, bits(from.begin), from.size), action);
}

void Stream::copy(DeviceAddress to, DeviceRange from) const {
  device_.check(device_.table().copy(handle_, bits(to), bits(from.begin), from.size),
                "copy within the device");
}

void Stream::copy_from(const Backend& peer, DeviceAddress to, DeviceRange from) const {
  device_.check(device_.table().copy_from_peer(handle_, bits(to), peer.opened().handle(),
                                               bits(from.begin), from.size),
                "copy from another device");
}

void Stream::launch(const FerryLaunch& request, std::string_view kernel) const {
  const FerryStatus status = device_.table().launch(handle_, &request);
  if (status != FERRY_OK) device_.fail(status, "launch " + in_quotes(kernel));
}

void Stream::call(void (*function)(), const void* argument, const char* action) const {
  const std::uint64_t parameter = host_address(argument);
  FerryLaunch request{};
  request.size = sizeof request;
  request.parameter_count = 1;
  request.parameters = &parameter;
  request.host.function = function;
  device_.check(device_.table().launch(handle_, &request), action);
}

void Stream::upload_and_wait(DeviceRange to, const void* from) const {
  if (const auto both = device_.table().upload_and_wait)
    return device_.check(both(handle_, bits(to.begin), from, to.size), "copy to the device");
  upload(to, from);
  wait();
}

void Stream::download_and_wait(void* to, DeviceRange from) const {
  if (const auto both = device_.table().download_and_wait)
    return device_.check(both(handle_, to, bits(from.begin), from.size), "copy to the host");
  download(to, from);
  wait();
}

void Stream::wait(const char* action) const {
  device_.check(device_.table().wait_queue(handle_), action);
}

bool Stream::try_to_wait() const noexcept {
  return device_.table().wait_queue(handle_) == FERRY_OK;
}

bool Stream::is_idle(const char* action) const {
  return device_.succeeded(device_.table().query_queue(handle_), FERRY_NOT_READY, action);
}

void* Stream::native() const {
  const auto ask = device_.table().native_queue;
  return ask == nullptr ? nullptr : ask(handle_);
}

void Stream::follow(void* native) const {
  device_.check(device_.table().follow_native_queue(handle_, native), "use the program's stream");
}

Fence::~Fence() {
  if (was_used()) device_.table().destroy_fence(device_.handle(), handle_);
}

void Fence::record(const Stream& stream, const char* action) {
  if (!was_used())
    device_.check(device_.table().create_fence(device_.handle(), &handle_), "create a fence");
  device_.check(device_.table().record_fence(handle_, stream.handle_), action);
}

void Fence::hold_back(const Stream& stream, const char* action) const {
  device_.check(device_.table().await_fence(stream.handle_, handle_), action);
}

void Fence::wait() const { device_.check(device_.table().wait_fence(handle_), "finish its work"); }

Stamp::~Stamp() {
  if (handle_ != nullptr) device_.table().destroy_stamp(handle_);
}

void Stamp::prepare() {
  if (handle_ == nullptr)
    device_.check(device_.table().create_stamp(device_.handle(), &handle_), action_);
}

void Stamp::record(const Stream& stream) {
  prepare();
  device_.check(device_.table().record_stamp(handle_, stream.handle_), action_);
}

std::optional<std::chrono::nanoseconds> Stamp::since(const Stamp& earlier) const {
  std::int64_t count = 0;
  if (device_.table().stamp_interval(earlier.handle_, handle_, &count) != FERRY_OK) return {};
  return std::chrono::nanoseconds(count);
}

}  // namespace ferry
