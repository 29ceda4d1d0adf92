#include "runtime/tasks/copies.hpp"

#include <bit>

#include "runtime/base/error.hpp"

namespace ferry::graph {
namespace {

Region::OnDevice& state_on(Region& region, int number) {
  return region.on_devices[static_cast<std::size_t>(number)];
}

void update(Device& device, HostRange range, Copy copy) {
  LocalConstruct construct(1);
  construct->add(
      Item{.range = range, .copy = copy, .if_absent = IfAbsent::fail, .counter = Counter::none});
  device.update(*construct, QueueChoice::blocking());
}

}  // namespace

/// The structured count, so that an `exit data` of the program's cannot take it away.
void Copies::map(Region& region, int number) {
  LocalConstruct construct(1);
  construct->add(Item{.range = region.range, .counter = Counter::structured});
  platform_.device(number).enter(*construct, QueueChoice::blocking());
  state_on(region, number).is_mapped = true;
}

void Copies::unmap(Region& region, int number) {
  if (number != region.home) {
    if (region.valid_on.load() == only(number)) fetch(region);
    region.valid_on &= ~only(number);
  }
  LocalConstruct construct(1);
  construct->add(Item{.range = region.range, .counter = Counter::structured});
  platform_.device(number).exit(*construct, QueueChoice::blocking());
  Region::OnDevice& state = state_on(region, number);
  state.is_mapped = false;
  devices_[number].unused.erase(state.last_use);
}

void Copies::fetch(Region& region) {
  if (region.valid_on_host.load()) return;
  update(platform_.device(std::countr_zero(region.valid_on.load())), region.range, Copy::to_host);
  bytes_to_host += region.range.size;
  region.valid_on_host.store(true);
}

void Copies::send(Region& region, int number) {
  if ((region.valid_on.load() & only(number)) != 0) return;
  fetch(region);
  update(platform_.device(number), region.range, Copy::to_device);
  bytes_to_device += region.range.size;
  region.valid_on |= only(number);
}

void Copies::claim(const Task& task, int number) {
  OnDevice& device = devices_[number];
  ++device.tasks;
  for (const Use& use : task.uses) {
    if (use.region == nullptr) continue;
    Region::OnDevice& state = state_on(*use.region, number);
    if (state.users++ == 0) device.unused.erase(state.last_use);
  }
}

void Copies::unclaim(const Task& task, int number) {
  OnDevice& device = devices_[number];
  --device.tasks;
  for (const Use& use : task.uses) {
    if (use.region == nullptr) continue;
    Region::OnDevice& state = state_on(*use.region, number);
    if (--state.users == 0 && state.is_mapped)
      device.unused.emplace(state.last_use = ++clock_, use.region);
  }
  let_go_.notify_all();
}

/// Maps what is not mapped. A device that evicts has room for anything; on others the graph gives
/// up its own copies, the least recently used first.
bool Copies::make_room(const Task& task, int number) {
  Device& device = platform_.device(number);
  OnDevice& own = devices_[number];
  for (const Use& use : task.uses) {
    while (use.region != nullptr && !state_on(*use.region, number).is_mapped) {
      const bool can_wait = !own.unused.empty() || own.tasks > 1;
      try {
        if (!can_wait || device.evicts() || use.region->home == number ||
            device.free_bytes() >= use.region->range.size) {
          map(*use.region, number);
          break;
        }
      } catch (const OutOfDeviceMemory&) {
        if (!can_wait) throw;
      }
      if (own.unused.empty()) return false;
      unmap(*own.unused.begin()->second, number);
    }
  }
  return true;
}

bool Copies::bring_to_device(const Task& task, int number, IfFull if_full) {
  std::unique_lock lock(mutex_);
  while (true) {
    claim(task, number);
    try {
      if (make_room(task, number)) {
        for (const Use& use : task.uses) {
          if (use.region != nullptr && use.reads) send(*use.region, number);
        }
        return true;
      }
    } catch (...) {
      unclaim(task, number);
      throw;
    }
    unclaim(task, number);
    if (if_full == IfFull::give_up) return false;
    const std::size_t others = devices_[number].tasks;
    let_go_.wait(lock, [&] { return devices_[number].tasks < others; });
  }
}

void Copies::let_go(const Task& task, int number) {
  const std::lock_guard lock(mutex_);
  unclaim(task, number);
}

void Copies::bring_to_host(const Task& task) {
  for (const Use& use : task.uses) {
    if (use.region == nullptr || use.region->valid_on_host.load()) continue;
    // Also before a write, which an eviction's copy must not overtake.
    const std::lock_guard lock(mutex_);
    fetch(*use.region);
  }
}

void Copies::note_writes(const Task& task, int place) {
  const DeviceSet devices = place == the_host ? 0 : only(place);
  for (const Use& use : task.uses) {
    if (use.region == nullptr || !use.writes ||
        (place == the_host && use.region->valid_on.load() == 0))
      continue;
    const std::lock_guard lock(mutex_);
    use.region->valid_on.store(devices);
    use.region->valid_on_host.store(place == the_host);
  }
}

void Copies::put_back(Region& region) {
  const std::lock_guard lock(mutex_);
  if (region.home == the_host) {
    fetch(region);
  } else {
    send(region, region.home);
  }
  for (int number = 0; number < std::ssize(region.on_devices); ++number) {
    if (state_on(region, number).is_mapped) unmap(region, number);
  }
}

void Copies::leave_device(Region& region, int number) {
  const std::lock_guard lock(mutex_);
  if (region.home == number) region.home = the_host;
  if (region.valid_on.load() == only(number)) fetch(region);
  region.valid_on &= ~only(number);
  if (state_on(region, number).is_mapped) unmap(region, number);
}

std::uint64_t Copies::missing_bytes(const Task& task, int number) {
  Device* device = platform_.open_device(number);
  std::uint64_t bytes = 0;
  for (const Use& use : task.uses) {
    if (use.region == nullptr || !use.reads) continue;
    const bool is_valid = (use.region->valid_on.load() & only(number)) != 0;
    if (!is_valid || (device != nullptr && device->is_evicted(use.region->range)))
      bytes += use.region->range.size;
  }
  return bytes;
}

}  // namespace ferry::graph
