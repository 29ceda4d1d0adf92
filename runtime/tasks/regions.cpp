#include "runtime/tasks/regions.hpp"

#include "runtime/base/error.hpp"
#include "runtime/device/report/refusal_message.hpp"

namespace ferry::graph {

Region& Regions::add(HostRange range, const Task& task) {
  const int devices = platform_.device_count();
  Region& region = by_end_[range.end()];
  region.range = range;
  region.first_user = task.description();
  region.on_devices.resize(static_cast<std::size_t>(devices));
  // As for a directive's clause, data that is present has its value on the device.
  for (int number = devices - 1; number >= 0; --number) {
    Device* device = platform_.open_device(number);
    if (device != nullptr && device->present().find(range)) region.home = number;
  }
  if (region.home != the_host) {
    region.valid_on.store(only(region.home));
    region.valid_on_host.store(false);
  }
  return region;
}

void Regions::resolve(Task& task, std::span<const FerryTaskUse> uses) {
  std::vector<HostAddress> added;
  task.uses.clear();
  try {
    for (const FerryTaskUse& use : uses) {
      const HostRange range = HostRange::of(use.data, use.bytes);
      Use& resolved =
          task.uses.emplace_back(Use{nullptr, use.bytes, (use.access & FERRY_TASK_READS) != 0,
                                     (use.access & FERRY_TASK_WRITES) != 0});
      if (use.access == 0 || range.empty()) continue;
      if (range.begin == 0 || !range.valid()) {
        throw Error("{} uses {} bytes at {:#x}, which is not memory", task.description(),
                    range.size, range.begin);
      }
      const auto found = by_end_.upper_bound(range.begin);
      if (found == by_end_.end() || !found->second.range.overlaps(range)) {
        resolved.region = &add(range, task);
        added.push_back(range.end());
      } else if (found->second.range == range) {
        resolved.region = &found->second;
      } else {
        throw Error(
            "{} uses {}, which partly overlaps {} of {}; name the same range in both, or wait for "
            "the graph in between",
            task.description(), describe(range), describe(found->second.range),
            found->second.first_user);
      }
    }
  } catch (...) {
    for (const HostAddress end : added) by_end_.erase(end);
    throw;
  }
}

void Regions::record(Task& task) {
  const TaskLink self{&task, task.id};
  for (const Use& use : task.uses) {
    if (use.region == nullptr) continue;
    Region& region = *use.region;
    if (use.writes) {
      region.writer = self;
      region.readers.clear();
      region.readers_after_sweep = 0;
      region.failure = nullptr;
      continue;
    }
    if (!keeps_readers_ && region.readers.size() > 64 + (2 * region.readers_after_sweep)) {
      std::erase_if(region.readers, [](TaskLink reader) { return reader.unfinished() == nullptr; });
      region.readers_after_sweep = region.readers.size();
    }
    region.readers.push_back(self);
  }
}

}  // namespace ferry::graph
