#include "runtime/device/memory/user_memory.hpp"

#include <iterator>

#include "runtime/base/error.hpp"
#include "runtime/device/report/refusal_message.hpp"

namespace ferry {
namespace {

std::string describe_and_unlock(Mapping copy,
                                Lock& lock) {  // NOLINT(performance-unnecessary-value-param)
  lock.unlock();
  return describe(copy);
}

}  // namespace

UserMemory::~UserMemory() {
  for (const auto& [address, allocation] : allocations_) {
    if (allocation.block == nullptr) backend_.memory().release({address, allocation.bytes});
  }
}

std::uint64_t UserMemory::free_bytes() {
  const std::uint64_t unreserved = backend_.memory().free_bytes(backend_.info().memory_bytes);
  const std::lock_guard lock(mutex_);
  return memory_.free_bytes(unreserved);
}

bool UserMemory::knows(DeviceAddress address) {
  if (backend_.memory().is_pinned({bits(address), 1})) return true;
  const std::lock_guard lock(mutex_);
  return allocation_at(address) || environment_.table().find(DeviceRange{address, 1}) != nullptr;
}

std::optional<DeviceAddress> UserMemory::allocate(std::size_t bytes) {
  if (bytes == 0 || bytes > capacity()) return {};
  const Backend::Batch batch(backend_);
  Lock lock(mutex_);
  Block* block = memory_.allocate_fixed(lock, bytes);
  if (block == nullptr) return {};
  allocations_.emplace(block->address, Allocation{block, bytes});
  const DeviceAddress address = block->address;
  lock.unlock();
  backend_.events().emit_detail(event::UserAllocated{{address, bytes}});
  return address;
}

std::optional<DeviceAddress> UserMemory::allocate_shared(std::size_t bytes) {
  if (bytes == 0 || !backend_.abilities().allocates_shared) return allocate(bytes);
  const std::optional<DeviceAddress> address = backend_.memory().allocate_shared(bytes);
  if (!address) return {};
  {
    const std::lock_guard lock(mutex_);
    allocations_.emplace(*address, Allocation{nullptr, bytes});
  }
  backend_.events().emit_detail(event::UserAllocated{{*address, bytes}});
  return address;
}

std::size_t UserMemory::free(DeviceAddress address) {
  Lock lock(mutex_);
  const auto found = allocations_.find(address);
  const bool known = found != allocations_.end();
  if (const Mapping* mapping =
          environment_.table().find(DeviceRange{address, known ? found->second.bytes : 1})) {
    const DeviceRange memory = mapping->device_range();
    throw Error("the device memory {} on {} is still mapped to {}; unmap it first",
                describe(memory), backend_.label(), describe_and_unlock(*mapping, lock));
  }
  if (!known) {
    throw Error("{:#x} is not the start of device memory allocated on {}, or was freed before",
                bits(address), backend_.label());
  }
  const auto [block, bytes] = allocations_.extract(found).mapped();
  if (block != nullptr) memory_.release_fixed(*block);
  memory_.give_back_surplus(lock);
  lock.unlock();
  backend_.events().emit_detail(event::UserFreed{{address, bytes}});
  if (block == nullptr) backend_.memory().release({address, bytes});
  return bytes;
}

std::optional<DeviceAddress> UserMemory::workspace(std::optional<int> queue, std::size_t bytes) {
  if (bytes > capacity()) return {};
  const Backend::Batch batch(backend_);
  Lock lock(mutex_);
  const std::pair key(queue, queue ? std::thread::id() : std::this_thread::get_id());
  const auto give_up = [&] {
    if (const auto node = workspaces_.extract(key)) memory_.release_fixed(*node.mapped());
  };
  const auto found = workspaces_.find(key);
  if (bytes > 0 && found != workspaces_.end() && found->second->size >= bytes)
    return found->second->address;
  give_up();
  Block* block = bytes == 0 ? nullptr : memory_.allocate_fixed(lock, bytes);
  if (block == nullptr) return {};
  give_up();  // Another thread may have asked in the meantime.
  workspaces_.emplace(key, block);
  return block->address;
}

Block* UserMemory::allocate_for_image(std::size_t bytes) {
  Lock lock(mutex_);
  return memory_.allocate_fixed(lock, bytes);
}

void UserMemory::free_for_image(Block& block) {
  const std::lock_guard lock(mutex_);
  memory_.release_fixed(block);
}

UserMemory::Use UserMemory::use(const Lock& /*held*/) const {
  Use total{.allocations = allocations_.size()};
  for (const auto& [address, allocation] : allocations_) total.bytes += allocation.bytes;
  return total;
}

std::optional<DeviceRange> UserMemory::allocation_at(DeviceAddress address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return {};
  const DeviceRange allocated{std::prev(after)->first, std::prev(after)->second.bytes};
  if (!allocated.contains(address)) return {};
  return allocated;
}

/// In a pool, running over the end would damage a neighbour without any fault.
UserMemory::Objection UserMemory::check_within_allocation(DeviceRange range) const {
  const auto allocated = allocation_at(range.begin);
  if (!allocated || allocated->contains(range)) return {};
  return text("the device range {} runs past the end of the allocation {} on {}", describe(range),
              describe(*allocated), backend_.label());
}

void UserMemory::check_copy(HostRange host, DeviceAddress device) {
  if (host.begin == 0 || device == DeviceAddress::null) {
    throw Error("cannot copy {} from or to a null pointer", size_text(host.size));
  }
  if (!host.valid()) {
    throw Error("cannot copy {} bytes, which is more than memory has; is the size negative?",
                host.size);
  }
  const std::lock_guard lock(mutex_);
  if (const Objection objection = check_within_allocation({device, host.size})) {
    throw Error("{}", *objection);
  }
}

void UserMemory::check_is_host_memory(HostAddress address) {
  const std::lock_guard lock(mutex_);
  if (allocation_at(DeviceAddress{address})) {
    throw Error("{:#x} was given as a host address, but is device memory of {}", address,
                backend_.label());
  }
}

UserMemory::Objection UserMemory::associate(HostRange range, DeviceAddress address,
                                            Aliasing aliasing) {
  if (range.begin == 0 || address == DeviceAddress::null || range.empty() || !range.valid()) {
    return text("cannot map {} bytes at {:#x} to the device address {:#x}", range.size, range.begin,
                bits(address));
  }
  Lock lock(mutex_);
  if (const Mapping* mapping = environment_.table().find(range)) {
    const bool repeated = mapping->owner == Owner::user && mapping->host.begin == range.begin &&
                          mapping->device == address;
    if (repeated && aliasing == Aliasing::allowed) return {};
    return text("{} cannot be mapped twice: {} already has {}", describe(range), backend_.label(),
                describe_and_unlock(*mapping, lock));
  }
  const DeviceRange memory{address, range.size};
  if (const Mapping* mapping =
          aliasing == Aliasing::refused ? environment_.table().find(memory) : nullptr) {
    return text("the device memory {} on {} cannot be mapped twice: it is in use for {}",
                describe(memory), backend_.label(), describe_and_unlock(*mapping, lock));
  }
  if (Objection objection = check_within_allocation(memory)) return objection;
  Mapping& mapping = environment_.table_to_change().insert(range, Owner::user);
  mapping.site = current_site();
  environment_.table_to_change().place(mapping, address);
  lock.unlock();
  backend_.events().emit_detail(event::Associated{{range, address}});
  return {};
}

UserMemory::Objection UserMemory::disassociate(HostAddress begin) {
  Lock lock(mutex_);
  Mapping* mapping = environment_.table().find(HostRange{begin});
  if (mapping == nullptr) return text("{:#x} is not present on {}", begin, backend_.label());
  if (mapping->host.begin != begin) {
    return text("{:#x} is not the start of the mapping {}", begin,
                describe_and_unlock(*mapping, lock));
  }
  if (mapping->owner != Owner::user) {
    return text("{}, was not mapped to device memory of the program's own",
                describe_and_unlock(*mapping, lock));
  }
  environment_.table_to_change().erase(*mapping);
  lock.unlock();
  backend_.events().emit_detail(event::Disassociated{begin});
  return {};
}

}  // namespace ferry
