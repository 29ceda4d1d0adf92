#include "runtime/device/memory/data_advice.hpp"

#include <utility>

#include "runtime/device/report/refusal_message.hpp"
#include "runtime/source/site.hpp"

namespace ferry {
namespace {

class AdviceToPager final : public DataAdvice {
 public:
  AdviceToPager(const Backend& backend, DeviceMutex& mutex, DataEnvironment& environment,
                Timeline& timeline, DeviceMemory& memory)
      : DataAdvice(mutex, environment),
        backend_(backend),
        timeline_(timeline),
        memory_(memory),
        pager_(*memory.pager()) {}

  [[nodiscard]] bool evicts() const override { return true; }

  bool is_evicted(HostRange range) override {
    const std::lock_guard lock(mutex());
    const Mapping* mapping = table().find(range);
    return mapping != nullptr && memory_.is_evicted(*mapping);
  }

  bool change_standing(HostRange range, Standing standing, PinCause::Kind cause) override {
    const PinCause pin{cause, InEntryPoint::current_name(), current_site()};
    const Backend::Batch batch(backend_);
    Lock lock(mutex());
    std::vector<Mapping*> mappings = reached_from(range);
    DeviceMemory::RoomMaker room(memory_);
    for (; standing == Standing::pinned; mappings = reached_from(range)) {
      std::vector<Reached> slabs;
      for (const SlabId slab : slabs_of(mappings)) slabs.push_back({slab, true, false});
      if (pager_.admits(slabs)) break;
      if (!room.make_resident(lock, slabs)) {
        throw Refusals(backend_, environment(), memory_)
            .explain_excess("the data that must stay on the device", slabs, lock);
      }
    }
    timeline_.account_for_foreign_work();
    for (Mapping* mapping : mappings) {
      if (mapping->block == nullptr ||
          (mapping->standing == Standing::pinned && standing != Standing::ordinary))
        continue;
      if (standing == Standing::pinned) memory_.pin_causes().note(*mapping, pin, table());
      pager_.change_standing(mapping->block->slab, std::exchange(mapping->standing, standing),
                             standing);
    }
    if (standing == Standing::pinned) pager_.wait_for_fetches(lock);
    return !mappings.empty();
  }

  bool touch(HostRange range) override {
    const std::lock_guard lock(mutex());
    const std::vector<Mapping*> mappings = reached_from(range);
    for (const SlabId slab : slabs_of(mappings)) pager_.touch(slab);
    return !mappings.empty();
  }

  bool prefetch(HostRange range) override {
    const Backend::Batch batch(backend_);
    Lock lock(mutex());
    timeline_.poll(lock, Timeline::Among::all);
    pager_.prefetch(lock, slabs_of(reached_from(range)));
    lock.unlock();
    return touch(range);
  }

  void pin_what_pinned_data_points_to(const Construct& entered) override {
    for (const Link& link : entered.links) {
      if (link.when != Attach::never && is_pinned(link.slot.begin))
        set_standing({link.pointee.begin, 0}, Standing::pinned, PinCause::Kind::attachment);
    }
  }

 private:
  std::vector<Mapping*> reached_from(HostRange range) {
    std::vector<Mapping*> mappings = named_by(range);
    table().add_attached(mappings);
    return mappings;
  }

  static std::vector<SlabId> slabs_of(const std::vector<Mapping*>& mappings) {
    std::vector<SlabId> slabs;
    for (const Mapping* mapping : mappings) {
      if (mapping->block != nullptr) slabs.push_back(mapping->block->slab);
    }
    return slabs;
  }

  bool is_pinned(HostAddress address) {
    const std::lock_guard lock(mutex());
    const Mapping* holder = table().find(HostRange{address});
    return holder != nullptr &&
           (holder->standing == Standing::pinned || holder->owner == Owner::user);
  }

  const Backend& backend_;
  Timeline& timeline_;
  DeviceMemory& memory_;
  Pager& pager_;
};

}  // namespace

std::unique_ptr<DataAdvice> DataAdvice::make(const Backend& backend, DeviceMutex& mutex,
                                             DataEnvironment& environment, Timeline& timeline,
                                             DeviceMemory& memory) {
  if (memory.pager() == nullptr) return std::make_unique<DataAdvice>(mutex, environment);
  return std::make_unique<AdviceToPager>(backend, mutex, environment, timeline, memory);
}

std::vector<Mapping*> DataAdvice::named_by(HostRange range) {
  std::vector<Mapping*> mappings;
  if (!range.empty()) {
    environment_.table().for_each_in(range,
                                     [&](Mapping& mapping) { mappings.push_back(&mapping); });
  } else if (Mapping* mapping = environment_.table().find_pointee(range)) {
    mappings.push_back(mapping);
  }
  return mappings;
}

bool DataAdvice::has_any(HostRange range) {
  const std::lock_guard lock(mutex_);
  return !named_by(range).empty();
}

bool DataAdvice::set_read_only(HostRange range, bool read_only) {
  const std::lock_guard lock(mutex_);
  const std::vector<Mapping*> mappings = named_by(range);
  for (Mapping* mapping : mappings) mapping->read_only = read_only;
  return !mappings.empty();
}

}  // namespace ferry
