#include "virtual-gpu/watch/launch_watch.hpp"

#include <iterator>
#include <utility>
#include <vector>

#include "virtual-gpu/watch/block_watch.hpp"

namespace virtual_gpu::watch {

LaunchWatch::LaunchWatch(GpuWatcher& its_watcher, std::shared_ptr<CodeFacts> its_facts,
                         machine::Launch its_launch)
    : watcher(its_watcher), facts(std::move(its_facts)), launch(std::move(its_launch)) {}

std::unique_ptr<machine::BlockMonitor> LaunchWatch::begin_block(std::uint64_t number) {
  return std::make_unique<BlockWatch>(shared_from_this(), static_cast<std::uint32_t>(number));
}

Area* LaunchWatch::known_area_at(std::uint64_t address) {
  const std::lock_guard lock(areas_mutex_);
  const auto after = areas_.upper_bound({address, ~0ULL});
  Area* area = after == areas_.begin() ? nullptr : std::prev(after)->second.get();
  const bool holds = area != nullptr && area->extent.range.contains(address);
  return holds && area->extent.memory != Memory::runtime ? area : nullptr;
}

Area* LaunchWatch::area_at(std::uint64_t address) {
  using Kind = machine::Region::Kind;
  if (Area* known = known_area_at(address)) return known;
  std::shared_ptr<const machine::Region> region = launch.memory->at_or_below(address);
  if (region && address - region->begin >= region->reachable_bytes()) region = nullptr;
  if (region && (region->devices & launch.devices) == 0) return nullptr;

  GpuWatcher::Area extent = region ? watcher.device_area(address) : watcher.host_area(address);
  if (region && extent.memory == Memory::unknown) {
    const bool is_runtimes = region->kind == Kind::variable || region->kind == Kind::heap;
    extent = {is_runtimes ? Memory::runtime : Memory::data,
              {region->begin, region->reachable_bytes()}};
  } else if (region) {
    extent.range = extent.range.intersection({region->begin, region->reachable_bytes()});
  }
  if (extent.memory == Memory::unknown) return nullptr;

  const std::lock_guard lock(areas_mutex_);
  std::unique_ptr<Area>& area = areas_[{extent.range.begin, extent.range.size}];
  if (!area) {
    // A block that the kernel frees must go back to the heap.
    if (extent.memory == Memory::runtime) region = nullptr;
    area = std::make_unique<Area>(extent, reinterpret_cast<std::byte*>(extent.range.begin), region);
    shadow.add(*area);
  }
  return area.get();
}

void LaunchWatch::note(const Clash& clash) {
  const std::lock_guard lock(clashes_mutex_);
  clashes_.try_emplace({clash.area.range.begin, clash.earlier.place, clash.later.place,
                        clash.is_equal, clash.earlier.block == clash.later.block},
                       clash);
}

GpuWatcher::Deed LaunchWatch::deed_of(const Event& event, unsigned lane) {
  const Probe& probe = facts->probe_at(event.place);
  return {.site = facts->site_at(event.place, watcher),
          .thread = facts->name_thread(
              launch, event.block, (event.warp * machine::warp_size) + lane, event.is_whole_warp),
          .writes = event.writes,
          .is_atomic = event.is_atomic,
          .holds_lock = event.locks != 0,
          .is_update = probe.is_update,
          .operation = probe.operation};
}

void LaunchWatch::report() {
  std::vector<GpuWatcher::Race> races;
  races.reserve(clashes_.size());
  for (const auto& [key, clash] : clashes_) {
    races.push_back({clash.area, clash.value, deed_of(clash.earlier, clash.earlier_lane),
                     deed_of(clash.later, clash.later_lane), clash.is_equal});
  }
  watcher.end_launch(facts->model_of(launch), races);
}

}  // namespace virtual_gpu::watch
