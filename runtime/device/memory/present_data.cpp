#include "runtime/device/memory/present_data.hpp"

namespace ferry {

std::optional<DeviceAddress> PresentData::find(HostRange range) {
  if (!range.valid()) return {};
  const std::lock_guard lock(mutex_);
  const Mapping* mapping = environment_.table().find(range);
  if (mapping == nullptr || !mapping->host.contains(range)) return {};
  return mapping->translate(range.begin);
}

std::optional<HostAddress> PresentData::find(DeviceAddress address) {
  const std::lock_guard lock(mutex_);
  const Mapping* mapping = environment_.table().find(DeviceRange{address, 1});
  if (mapping == nullptr) return {};
  return mapping->host.begin + (address - mapping->device);
}

std::optional<Mapping> PresentData::holder_of(HostAddress address) {
  const std::lock_guard lock(mutex_);
  const Mapping* mapping = environment_.table().find(HostRange{address, 1});
  return mapping == nullptr ? std::nullopt : std::optional(*mapping);
}

std::vector<Transfer> PresentData::mappings_in(HostRange range) {
  std::vector<Transfer> found;
  const std::lock_guard lock(mutex_);
  environment_.table().for_each_in(
      range, [&](const Mapping& mapping) { found.push_back({mapping.host, mapping.device}); });
  return found;
}

bool PresentData::declare(const Transfer& global, const void* contents) {
  {
    const std::lock_guard lock(mutex_);
    if (global.host.empty() || environment_.table().find(global.host) != nullptr) return false;
    environment_.table_to_change().place(
        environment_.table_to_change().insert(global.host, Owner::image), global.device);
  }
  events_.emit_detail(event::Declared{global, contents});
  return true;
}

void PresentData::undeclare(HostAddress begin) {
  {
    const std::lock_guard lock(mutex_);
    environment_.table_to_change().erase(*environment_.table().find(HostRange{begin}));
  }
  events_.emit_detail(event::Undeclared{begin});
}

void PresentData::add_linked_global(const LinkedGlobal& global) {
  const std::lock_guard lock(mutex_);
  environment_.table_to_change().linked_globals().add(global);
}

void PresentData::erase_linked_global(HostAddress begin) {
  const std::lock_guard lock(mutex_);
  environment_.table_to_change().linked_globals().erase(begin);
}

}  // namespace ferry
