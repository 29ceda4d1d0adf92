// What the program says about its data, and scratch memory for its library calls.
#include "runtime/base/error.hpp"
#include "runtime/device/device.hpp"
#include "runtime/device/operation/refusal_message.hpp"

namespace ferry {

std::vector<Mapping*> Device::advised(HostRange range, Reach reach) {
  std::vector<Mapping*> mappings;

  if (!range.empty()) {
    state_.table.for_each_in(range, [&](Mapping& mapping) { mappings.push_back(&mapping); });
  } else if (Mapping* mapping = state_.table.find_pointee(range)) {
    mappings.push_back(mapping);
  }
  if (reach == Reach::attached_too) state_.table.add_attached(mappings);
  return mappings;
}

bool Device::set_standing(HostRange range, Standing standing, Reach reach) {
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  std::vector<Mapping*> mappings = advised(range, reach);
  Pager* pager = state_.pager.get();
  if (pager == nullptr) return !mappings.empty();

  RoomMaker room(state_);
  for (; standing == Standing::pinned; mappings = advised(range, reach)) {
    std::vector<Reached> slabs;
    for (const Mapping* mapping : mappings) {
      if (mapping->block != nullptr) slabs.push_back({mapping->block->slab, true, false});
    }
    if (pager->admits(slabs)) break;
    if (!room.make_resident(lock, slabs))
      throw explain_excess("the data that must stay on the device", slabs, state_, lock);
  }
  state_.timeline.account_for_foreign_work();
  for (Mapping* mapping : mappings) {
    if (mapping->block == nullptr ||
        (mapping->standing == Standing::pinned && standing != Standing::ordinary))
      continue;
    pager->change_standing(mapping->block->slab, std::exchange(mapping->standing, standing),
                           standing);
  }
  if (standing == Standing::pinned) pager->wait_for_fetches(lock);
  return !mappings.empty();
}

/// Code that has a struct's address can follow the pointers that are attached later, too.
void Device::pin_what_pinned_data_points_to(const Construct& construct) {
  for (const Link& link : construct.links) {
    if (link.when == Attach::never) continue;
    Lock lock(state_.mutex);
    const Mapping* holder = state_.table.find(HostRange{link.slot.begin});
    const bool is_pinned =
        holder != nullptr && (holder->standing == Standing::pinned || holder->owner == Owner::user);
    lock.unlock();
    if (is_pinned) set_standing({link.pointee.begin, 0}, Standing::pinned, Reach::attached_too);
  }
}

bool Device::set_read_only(HostRange range, bool read_only) {
  const std::lock_guard lock(state_.mutex);
  const std::vector<Mapping*> mappings = advised(range, Reach::named);
  for (Mapping* mapping : mappings) mapping->read_only = read_only;
  return !mappings.empty();
}

bool Device::touch(HostRange range) {
  const std::lock_guard lock(state_.mutex);
  const std::vector<Mapping*> mappings = advised(range, Reach::attached_too);
  for (const Mapping* mapping : mappings) {
    if (state_.pager != nullptr && mapping->block != nullptr)
      state_.pager->touch(mapping->block->slab);
  }
  return !mappings.empty();
}

bool Device::is_evicted(HostRange range) {
  if (!evicts()) return false;
  const std::lock_guard lock(state_.mutex);
  const Mapping* mapping = state_.table.find(range);
  return mapping != nullptr && mapping->block != nullptr &&
         !state_.pager->is_resident(mapping->block->slab);
}

bool Device::prefetch(HostRange range) {
  if (state_.pager == nullptr) return touch(range);
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  state_.timeline.poll(lock, Timeline::Among::all);
  std::vector<SlabId> slabs;
  for (const Mapping* mapping : advised(range, Reach::attached_too)) {
    if (mapping->block != nullptr) slabs.push_back(mapping->block->slab);
  }
  state_.pager->prefetch(lock, slabs);
  lock.unlock();
  return touch(range);
}

std::optional<DeviceAddress> Device::workspace(std::optional<int> queue, std::size_t bytes) {
  if (bytes > capacity()) return {};
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  const std::pair key(queue, queue ? std::thread::id() : std::this_thread::get_id());
  const auto give_up = [&] {
    if (const auto node = workspaces_.extract(key)) release_block(*node.mapped());
  };
  const auto found = workspaces_.find(key);
  if (bytes > 0 && found != workspaces_.end() && found->second->size >= bytes)
    return found->second->address;
  give_up();
  Block* block = bytes == 0 ? nullptr : allocate_block(lock, bytes);
  if (block == nullptr) return {};
  give_up();  // Another thread may have asked in the meantime.
  workspaces_.emplace(key, block);
  return block->address;
}

}  // namespace ferry
