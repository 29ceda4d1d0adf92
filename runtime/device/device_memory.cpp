// Look-ups, and the device memory that users manage themselves.
#include <algorithm>
#include <iterator>

#include "runtime/base/error.hpp"
#include "runtime/base/on_exit.hpp"
#include "runtime/device/device.hpp"
#include "runtime/device/operation/refusal_message.hpp"

namespace ferry {
namespace {

std::string describe_and_unlock(Mapping copy,
                                Lock& lock) {  // NOLINT(performance-unnecessary-value-param)
  lock.unlock();
  return describe(copy);
}

}  // namespace

std::optional<DeviceAddress> Device::find(HostRange range) {
  if (!range.valid()) return {};
  const std::lock_guard lock(state_.mutex);
  const Mapping* mapping = state_.table.find(range);
  if (mapping == nullptr || !mapping->host.contains(range)) return {};
  return mapping->translate(range.begin);
}

void* Device::pointer_for_program(HostRange range) {
  const auto address = find(range);
  if (address) expose(range);
  return to_pointer(address.value_or(DeviceAddress::null));
}

std::optional<HostAddress> Device::find(DeviceAddress address) {
  const std::lock_guard lock(state_.mutex);
  const Mapping* mapping = state_.table.find(DeviceRange{address, 1});
  if (mapping == nullptr) return {};
  return mapping->host.begin + (address - mapping->device);
}

std::vector<Transfer> Device::mappings_in(HostRange range) {
  std::vector<Transfer> found;
  const std::lock_guard lock(state_.mutex);
  state_.table.for_each_in(
      range, [&](const Mapping& mapping) { found.push_back({mapping.host, mapping.device}); });
  return found;
}

bool Device::knows(DeviceAddress address) {
  const auto is_pinned = backend_.table().is_pinned;
  if (is_pinned != nullptr && is_pinned(backend_.handle(), to_pointer(address), 1) != 0)
    return true;
  const std::lock_guard lock(state_.mutex);
  return allocation_at(address) || state_.table.find(DeviceRange{address, 1}) != nullptr;
}

Block* Device::allocate_block(Lock& lock, std::size_t bytes) {
  RoomMaker room(state_);
  Block* block = nullptr;
  do {
    block = state_.memory.arena().zone().allocate(bytes);
  } while (block == nullptr && room.make_room(lock, {&bytes, 1}));
  Pager* pager = state_.pager.get();
  if (block == nullptr || pager == nullptr) return block;

  const Reached reach{block->slab, true, false};
  bool is_pinned = false;
  const OnExit undo([&] {
    if (!is_pinned) state_.memory.arena().zone().free(*block);
  });
  while (!pager->admits({&reach, 1})) {
    if (!room.make_resident(lock, {&reach, 1})) return nullptr;
  }
  pager->change_standing(block->slab, Standing::ordinary, Standing::pinned);
  is_pinned = true;
  pager->wait_for_fetches(lock);
  return block;
}

void Device::release_block(Block& block) {
  state_.timeline.account_for_foreign_work();
  if (state_.pager != nullptr)
    state_.pager->change_standing(block.slab, Standing::pinned, Standing::ordinary);
  state_.timeline.release(block);
}

std::optional<DeviceAddress> Device::allocate(std::size_t bytes) {
  if (bytes == 0 || bytes > capacity()) return {};
  const Backend::Batch batch(backend_);
  Lock lock(state_.mutex);
  Block* block = allocate_block(lock, bytes);
  if (block == nullptr) return {};
  user_allocations_.emplace(block->address, UserAllocation{block, bytes});
  const DeviceAddress address = block->address;
  lock.unlock();
  backend_.emit_detail([&] {
    return Event{.kind = Event::Kind::user_allocated, .bytes = bytes, .device = address};
  });
  return address;
}

std::size_t Device::free(DeviceAddress address) {
  Lock lock(state_.mutex);
  const auto found = user_allocations_.find(address);
  const bool known = found != user_allocations_.end();
  if (const Mapping* mapping =
          state_.table.find(DeviceRange{address, known ? found->second.bytes : 1})) {
    const DeviceRange memory = mapping->device_range();
    throw Error("the device memory {} on {} is still mapped to {}; unmap it first",
                describe(memory), backend_.label(), describe_and_unlock(*mapping, lock));
  }
  if (!known) {
    throw Error("{:#x} is not the start of device memory allocated on {}, or was freed before",
                bits(address), backend_.label());
  }
  release_block(*found->second.block);
  const std::size_t bytes = user_allocations_.extract(found).mapped().bytes;
  state_.give_back_surplus(lock);
  lock.unlock();
  backend_.emit_detail(
      [&] { return Event{.kind = Event::Kind::user_freed, .bytes = bytes, .device = address}; });
  return bytes;
}

std::optional<DeviceRange> Device::allocation_at(DeviceAddress address) const {
  const auto after = user_allocations_.upper_bound(address);
  if (after == user_allocations_.begin()) return {};
  const DeviceRange allocated{std::prev(after)->first, std::prev(after)->second.bytes};
  if (!allocated.contains(address)) return {};
  return allocated;
}

/// In a pool, running over the end would damage a neighbour without any fault.
Device::Objection Device::check_within_allocation(DeviceRange range) const {
  const auto allocated = allocation_at(range.begin);
  if (!allocated || allocated->contains(range)) return {};
  return text("the device range {} runs past the end of the allocation {} on {}", describe(range),
              describe(*allocated), backend_.label());
}

void Device::check_copy(HostRange host, DeviceAddress device) {
  if (host.begin == 0 || device == DeviceAddress::null) {
    throw Error("cannot copy {} from or to a null pointer", size_text(host.size));
  }
  if (!host.valid()) {
    throw Error("cannot copy {} bytes, which is more than memory has; is the size negative?",
                host.size);
  }
  const std::lock_guard lock(state_.mutex);
  if (const Objection objection = check_within_allocation({device, host.size})) {
    throw Error("{}", *objection);
  }
}

void Device::check_is_host_memory(HostAddress address) {
  const std::lock_guard lock(state_.mutex);
  if (allocation_at(DeviceAddress{address})) {
    throw Error("{:#x} was given as a host address, but is device memory of {}", address,
                backend_.label());
  }
}

Device::Objection Device::associate(HostRange range, DeviceAddress address, Aliasing aliasing) {
  if (range.begin == 0 || address == DeviceAddress::null || range.empty() || !range.valid()) {
    return text("cannot map {} bytes at {:#x} to the device address {:#x}", range.size, range.begin,
                bits(address));
  }
  Lock lock(state_.mutex);
  if (const Mapping* mapping = state_.table.find(range)) {
    const bool repeated = mapping->owner == Owner::user && mapping->host.begin == range.begin &&
                          mapping->device == address;
    if (repeated && aliasing == Aliasing::allowed) return {};
    return text("{} cannot be mapped twice: {} already has {}", describe(range), backend_.label(),
                describe_and_unlock(*mapping, lock));
  }
  const DeviceRange memory{address, range.size};
  if (const Mapping* mapping =
          aliasing == Aliasing::refused ? state_.table.find(memory) : nullptr) {
    return text("the device memory {} on {} cannot be mapped twice: it is in use for {}",
                describe(memory), backend_.label(), describe_and_unlock(*mapping, lock));
  }
  if (Objection objection = check_within_allocation(memory)) return objection;
  Mapping& mapping = state_.table.insert(range, Owner::user);
  mapping.site = current_site();
  state_.table.place(mapping, address);
  lock.unlock();
  backend_.emit_detail([&] {
    return Event{.kind = Event::Kind::associated,
                 .bytes = range.size,
                 .host = range.begin,
                 .device = address};
  });
  return {};
}

Device::Objection Device::disassociate(HostAddress begin) {
  Lock lock(state_.mutex);
  Mapping* mapping = state_.table.find(HostRange{begin});
  if (mapping == nullptr) return text("{:#x} is not present on {}", begin, backend_.label());
  if (mapping->host.begin != begin) {
    return text("{:#x} is not the start of the mapping {}", begin,
                describe_and_unlock(*mapping, lock));
  }
  if (mapping->owner != Owner::user) {
    return text("{}, was not mapped to device memory of the program's own",
                describe_and_unlock(*mapping, lock));
  }
  const Event event{.kind = Event::Kind::disassociated,
                    .bytes = mapping->host.size,
                    .host = begin,
                    .device = mapping->device};
  state_.table.erase(*mapping);
  lock.unlock();
  backend_.emit_detail([&] { return event; });
  return {};
}

std::uint64_t Device::capacity() const {
  return std::min(state_.memory.limit(), info().memory_bytes);
}

std::uint64_t Device::free_bytes() {
  const std::uint64_t unreserved = free_memory_of(backend_);
  const std::lock_guard lock(state_.mutex);
  const Arena& arena = state_.memory.arena();
  const std::uint64_t used =
      arena.zone().used_bytes() - arena.deferred_bytes() - state_.timeline.kept_table_bytes();
  return std::min(capacity() - std::min(capacity(), used),
                  unreserved + (state_.memory.reserved_bytes() - used));
}

void Device::trim() {
  drain();
  Lock lock(state_.mutex);
  state_.timeline.release_kept_tables(nullptr);
  state_.trim(lock, 0);
}

}  // namespace ferry
