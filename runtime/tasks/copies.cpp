#include "runtime/tasks/copies.hpp"

#include <bit>
#include <cassert>

#include "runtime/base/error.hpp"

namespace ferry::graph {
namespace {

Region::OnDevice& state_on(Region& region, int number) {
  return region.on_devices[static_cast<std::size_t>(number)];
}

/// The structured count, so that an `exit data` of the program's cannot take it away.
void enter(Device& device, HostRange range) {
  LocalConstruct construct(1);
  construct->add(Item{.range = range, .counter = Counter::structured});
  device.enter(*construct, QueueChoice::blocking());
}

void leave(Device& device, HostRange range) {
  LocalConstruct construct(1);
  construct->add(Item{.range = range, .counter = Counter::structured});
  device.exit(*construct, QueueChoice::blocking());
}

void update(Device& device, HostRange range, Copy copy) {
  LocalConstruct construct(1);
  construct->add(
      Item{.range = range, .copy = copy, .if_absent = IfAbsent::fail, .counter = Counter::none});
  device.update(*construct, QueueChoice::blocking());
}

}  // namespace

/// The sole right to change where a region is mapped or valid, which lasts while the mutex is
/// released. A thread that has one waits for no other, nor for room, so these cannot deadlock.
class Copies::Transit {
 public:
  Transit(Copies& copies, CopiesLock& lock, Region& region)
      : ended_(copies.transit_ended_), lock_(lock), region_(region) {
    ended_.wait(lock, [&] { return !region.is_in_transit; });
    region.is_in_transit = true;
  }
  Transit(const Transit&) = delete;
  Transit& operator=(const Transit&) = delete;
  ~Transit() {
    region_.is_in_transit = false;
    // Nobody can have seen one that kept the mutex.
    if (has_unlocked_) ended_.notify_all();
  }

  [[nodiscard]] Region& region() const { return region_; }

  template <class Work>
  auto unlocked(Work work) {
    has_unlocked_ = true;
    return without(lock_, work);
  }

 private:
  Condition& ended_;
  CopiesLock& lock_;
  Region& region_;
  bool has_unlocked_ = false;
};

void Copies::fetch(Transit& transit) {
  Region& region = transit.region();
  if (region.valid_on_host.load()) return;
  assert(region.valid_on.load() != 0);
  const int source = std::countr_zero(region.valid_on.load());
  transit.unlocked([&] { update(platform_.device(source), region.range, Copy::to_host); });
  bytes_to_host += region.range.size;
  region.valid_on_host.store(true);
}

void Copies::send(Transit& transit, int number) {
  Region& region = transit.region();
  if ((region.valid_on.load() & only(number)) != 0) return;
  fetch(transit);
  transit.unlocked([&] { update(platform_.device(number), region.range, Copy::to_device); });
  bytes_to_device += region.range.size;
  region.valid_on |= only(number);
}

void Copies::unmap(Transit& transit, int number) {
  Region& region = transit.region();
  Region::OnDevice& state = state_on(region, number);
  assert(state.is_mapped && state.users == 0);
  if (number != region.home) {
    if (region.valid_on.load() == only(number)) fetch(transit);
    region.valid_on &= ~only(number);
  }
  transit.unlocked([&] { leave(platform_.device(number), region.range); });
  // A task that has claimed it meanwhile maps it again.
  state.is_mapped = false;
  devices_[number].unused.erase(state.last_use);
}

void Copies::claim(const Task& task, int number) {
  OnDevice& device = devices_[number];
  ++device.tasks;
  ++device.claims;
  for (const Use& use : task.uses) {
    if (use.region == nullptr) continue;
    Region::OnDevice& state = state_on(*use.region, number);
    if (state.users++ == 0) device.unused.erase(state.last_use);
  }
}

void Copies::unclaim(const Task& task, int number) {
  OnDevice& device = devices_[number];
  assert(device.tasks > 0);
  --device.tasks;
  for (const Use& use : task.uses) {
    if (use.region == nullptr) continue;
    Region::OnDevice& state = state_on(*use.region, number);
    assert(state.users > 0);
    if (--state.users == 0 && state.is_mapped)
      device.unused.emplace(state.last_use = ++clock_, use.region);
  }
  let_go_.notify_all();
}

/// Maps what is not mapped. A device that evicts has room for anything; on others the graph gives
/// up its own copies, the least recently used first. False only while another task has a claim.
bool Copies::make_room(CopiesLock& lock, const Task& task, int number) {
  const OnDevice& own = devices_[number];
  for (const Use& use : task.uses) {
    while (use.region != nullptr && !try_to_map(lock, *use.region, number)) {
      if (!own.unused.empty()) {
        evict_one(lock, number);
      } else if (own.tasks > 1) {
        return false;
      }
    }
  }
  return true;
}

/// Throws if it does not fit although no other data of the graph's was on the device.
bool Copies::try_to_map(CopiesLock& lock, Region& region, int number) {
  Transit transit(*this, lock, region);
  Region::OnDevice& state = state_on(region, number);
  if (state.is_mapped) return true;
  const OnDevice& own = devices_[number];
  const bool is_alone = !own.holds_other_data();
  const std::uint64_t claims = own.claims;
  try {
    state.is_mapped = transit.unlocked([&] {
      Device& device = platform_.device(number);
      const bool may_fit = is_alone || device.advice().evicts() || region.home == number ||
                           device.user_memory().free_bytes() >= region.range.size;
      if (may_fit) enter(device, region.range);
      return may_fit;
    });
  } catch (const OutOfDeviceMemory&) {
    // A task that has come meanwhile may have taken the room.
    if (is_alone && own.claims == claims) throw;
  }
  return state.is_mapped;
}

/// If all that is unused is in transit, it only waits for one of those to end.
void Copies::evict_one(CopiesLock& lock, int number) {
  for (const auto& [last_use, region] : devices_[number].unused) {
    if (region->is_in_transit) continue;
    Transit transit(*this, lock, *region);
    return unmap(transit, number);
  }
  transit_ended_.wait(lock);
}

bool Copies::bring_to_device(const Task& task, int number, IfFull if_full) {
  CopiesLock lock(mutex_);
  while (true) {
    claim(task, number);
    try {
      if (make_room(lock, task, number)) {
        for (const Use& use : task.uses) {
          if (use.region == nullptr || !use.reads) continue;
          Transit transit(*this, lock, *use.region);
          assert(state_on(*use.region, number).is_mapped);
          send(transit, number);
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
    assert(others > 0);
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
    CopiesLock lock(mutex_);
    Transit transit(*this, lock, *use.region);
    fetch(transit);
  }
}

void Copies::note_writes(const Task& task, int place) {
  const DeviceSet devices = place == the_host ? 0 : only(place);
  for (const Use& use : task.uses) {
    if (use.region == nullptr || !use.writes ||
        (place == the_host && use.region->valid_on.load() == 0))
      continue;
    // An eviction from another device may be copying the old value, and would call that valid.
    CopiesLock lock(mutex_);
    const Transit transit(*this, lock, *use.region);
    use.region->valid_on.store(devices);
    use.region->valid_on_host.store(place == the_host);
  }
}

void Copies::put_back(Region& region) {
  CopiesLock lock(mutex_);
  Transit transit(*this, lock, region);
  if (region.home == the_host) {
    fetch(transit);
  } else {
    send(transit, region.home);
  }
  for (int number = 0; number < std::ssize(region.on_devices); ++number) {
    if (state_on(region, number).is_mapped) unmap(transit, number);
  }
}

void Copies::leave_device(Region& region, int number) {
  CopiesLock lock(mutex_);
  Transit transit(*this, lock, region);
  if (region.home == number) region.home = the_host;
  if (region.valid_on.load() == only(number)) fetch(transit);
  region.valid_on &= ~only(number);
  if (state_on(region, number).is_mapped) unmap(transit, number);
}

std::uint64_t Copies::missing_bytes(const Task& task, int number) {
  Device* device = platform_.open_device(number);
  std::uint64_t bytes = 0;
  for (const Use& use : task.uses) {
    if (use.region == nullptr || !use.reads) continue;
    const bool is_valid = (use.region->valid_on.load() & only(number)) != 0;
    if (!is_valid || (device != nullptr && device->advice().is_evicted(use.region->range)))
      bytes += use.region->range.size;
  }
  return bytes;
}

}  // namespace ferry::graph
