#include "runtime/device/platform.hpp"

#include <utility>

#include "runtime/base/error.hpp"

namespace ferry {

Platform::Platform(Settings settings, const std::filesystem::path& plugin_directory,
                   const ProgramRegistry& registry, std::unique_ptr<Observer> observer)
    : settings_(std::move(settings)),
      loader_(settings_, plugin_directory),
      registry_(registry),
      observer_(std::move(observer)) {}

const Selection& Platform::selection() {
  if (const Selection* selected = selected_.load()) return *selected;
  const std::lock_guard lock(mutex_);
  if (!selection_) {
    selection_ = select_devices(settings_, loader_, registry_.programs(), asked_for_gpu_.load());
    while (devices_.size() < selection_->ordinals.size()) devices_.emplace_back(nullptr);
    selected_.store(&*selection_);
  }
  return *selection_;
}

std::size_t Platform::checked(int number) {
  if (number < 0 || number >= device_count()) {
    throw Error("device {} was asked for, but there {} only {} '{}' device{}, numbered from 0",
                number, device_count() == 1 ? "is" : "are", device_count(), plugin().name,
                device_count() == 1 ? "" : "s");
  }
  return static_cast<std::size_t>(number);
}

const FerryDeviceInfo& Platform::info(int number) {
  const int ordinal = selection().ordinals[checked(number)];
  return plugin().devices[static_cast<std::size_t>(ordinal)];
}

Device* Platform::open_device(int number) { return devices_[checked(number)].load(); }

Device& Platform::device(int number) {
  const std::size_t index = checked(number);
  Device* device = devices_[index].load();
  if (device == nullptr) {
    const Device::Identity identity{plugin(), selection().ordinals[index], number, device_count()};
    const std::lock_guard lock(mutex_);
    device = devices_[index].load();
    if (device == nullptr) {
      device = new Device(identity, settings_, registry_, observer_.get());
      devices_[index].store(device);
    }
  }
  device->programs().catch_up();
  return *device;
}

void Platform::shut_down(int number) {
  const std::unique_ptr<Device> device(devices_[checked(number)].exchange(nullptr));
  if (device != nullptr) device->drain();
}

void Platform::finish_program(const Program& program) {
  if (selected_.load() == nullptr) return;
  for (const std::atomic<Device*>& slot : devices_) {
    if (Device* device = slot.load()) device->programs().finish(program);
  }
}

void Platform::finish() {
  if (selected_.load() != nullptr) {
    for (const std::atomic<Device*>& slot : devices_) {
      if (Device* device = slot.load()) device->finish();
    }
  }
  if (observer_ != nullptr) observer_->finish();
}

}  // namespace ferry
