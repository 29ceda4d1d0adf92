#include "runtime/device/backend/backend.hpp"

#include <utility>

#include "runtime/base/text.hpp"
#include "runtime/device/backend/open_device.hpp"
#include "runtime/device/backend/virtual_gpu.hpp"

namespace ferry {
namespace {

constinit thread_local int batch_depth = 0;

Backend::Abilities abilities_of(const FerryPlugin& table) {
  return {.stamps = table.create_stamp != nullptr && table.destroy_stamp != nullptr &&
                    table.record_stamp != nullptr && table.stamp_interval != nullptr,
          .waits_for_fences = table.wait_fence != nullptr,
          .has_native_queues = table.native_queue != nullptr,
          .follows_native_queues = table.follow_native_queue != nullptr,
          .pages = table.page_size != nullptr && table.reserve != nullptr &&
                   table.unreserve != nullptr && table.back != nullptr && table.unback != nullptr,
          .moves_backing = table.move_backing != nullptr,
          .allocates_shared = table.allocate_shared != nullptr,
          .copies_from_peers = table.copy_from_peer != nullptr};
}

}  // namespace

Backend::Batch::Batch(const Backend& backend) : device_(backend.opened()) {
  if (batch_depth++ == 0 && device_.table().begin_calls != nullptr) device_.table().begin_calls();
}

Backend::Batch::~Batch() {
  if (--batch_depth == 0 && device_.table().end_calls != nullptr) device_.table().end_calls();
}

Backend::Backend(const Plugin& plugin, int ordinal, Observer* observer)
    : plugin_(plugin),
      ordinal_(ordinal),
      info_(plugin.devices.at(static_cast<std::size_t>(ordinal))),
      label_(text("{}:{}", plugin.name, ordinal)),
      device_(std::make_unique<OpenDevice>(plugin, ordinal, label_)),
      abilities_(abilities_of(plugin.table)),
      events_(*this, observer),
      memory_(*device_, events_) {
  const bool runs_on_cpu = info_.runs_host_code != 0 || info_.name == virtual_gpu::model_name;
  events_.emit(event::DeviceOpened{info_.name, info_.memory_bytes, runs_on_cpu});
}

Backend::~Backend() = default;

void Backend::list_suspects_with(std::function<std::vector<std::string>()> suspects) {
  device_->list_suspects_with(std::move(suspects));
}

void Backend::outside_batch(const std::function<void()>& code) const {
  const FerryPlugin& table = device_->table();
  const int depth = std::exchange(batch_depth, 0);
  if (depth > 0 && table.end_calls != nullptr) table.end_calls();
  code();
  if (depth > 0 && table.begin_calls != nullptr) table.begin_calls();
  batch_depth = depth;
}

void Backend::make_current() const {
  if (const auto call = device_->table().make_current)
    device_->check(call(device_->handle()), "become the thread's device");
}

void Backend::attach_thread() const {
  if (const auto call = device_->table().attach_thread)
    device_->check(call(device_->handle()), "become the thread's device");
}

void* Backend::native_device() const {
  const auto ask = device_->table().native_device;
  return ask == nullptr ? nullptr : ask(device_->handle());
}

void* Backend::native_context() const {
  const auto ask = device_->table().native_context;
  return ask == nullptr ? nullptr : ask(device_->handle());
}

}  // namespace ferry
