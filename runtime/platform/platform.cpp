#include "runtime/platform/platform.hpp"

#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/base/fork.hpp"

namespace ferry {

Platform::Platform(Settings settings, const std::filesystem::path& plugin_directory,
                   const ProgramRegistry& registry, std::unique_ptr<Observer> observer)
    : settings_(std::move(settings)),
      loader_(settings_, plugin_directory),
      registry_(registry),
      observer_(std::move(observer)) {}

const Selection& Platform::select() {
  const std::lock_guard lock(mutex_);
  if (!selection_) {
    selection_ = select_devices(settings_, loader_, registry_.programs(), asked_for_gpu_.load());
    devices_ = std::vector<std::atomic<Device*>>(selection_->ordinals.size());
    selected_.store(&*selection_);
  }
  return *selection_;
}

void Platform::refuse(int number) {
  throw Error("device {} was asked for, but there {} only {} '{}' device{}, numbered from 0",
              number, device_count() == 1 ? "is" : "are", device_count(), plugin().name,
              device_count() == 1 ? "" : "s");
}

const FerryDeviceInfo& Platform::info(int number) {
  const int ordinal = selection().ordinals[checked(number)];
  return plugin().devices[static_cast<std::size_t>(ordinal)];
}

Device* Platform::open_device(int number) { return devices_[checked(number)].load(); }

Device& Platform::open(int number) {
  if (is_forked_) throw forked_too_late("a device");
  has_opened_.store(true);
  const std::size_t index = checked(number);
  const Device::Identity identity{plugin(), selection().ordinals[index], number, device_count()};
  const std::lock_guard lock(mutex_);
  if (devices_[index].load() == nullptr)
    devices_[index].store(new Device(identity, settings_, registry_, observer_.get()));
  return *devices_[index].load();
}

Device& Platform::device(int number) {
  Device* device = open_device(number);
  if (device == nullptr) device = &open(number);
  device->programs().catch_up();
  return *device;
}

void Platform::after_fork() {
  // A thread that is gone may have held it.
  new (&mutex_) std::mutex;
  if (observer_ != nullptr) observer_->after_fork();
  const Selection* selected = selected_.load();
  if (selected == nullptr) return;
  is_forked_ = has_opened_.load() || selected->plugin.devices.front().runs_host_code == 0;
  for (std::atomic<Device*>& slot : devices_) slot.store(nullptr);
}

void Platform::shut_down(int number) {
  const std::unique_ptr<Device> device(devices_[checked(number)].exchange(nullptr));
  if (device != nullptr) device->queues().drain();
}

void Platform::finish_program(const Program& program) {
  if (selected_.load() == nullptr) return;
  for (const std::atomic<Device*>& slot : devices_) {
    if (Device* device = slot.load()) device->programs().finish(program);
  }
}

void Platform::finish() {
  if (is_forked_) return;
  if (selected_.load() != nullptr) {
    for (const std::atomic<Device*>& slot : devices_) {
      Device* device = slot.load();
      if (device == nullptr) continue;
      device->queues().finish();
      device->report_totals();
    }
  }
  if (observer_ != nullptr) observer_->finish();
}

}  // namespace ferry
