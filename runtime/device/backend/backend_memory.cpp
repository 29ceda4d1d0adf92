#include "runtime/device/backend/backend_memory.hpp"

#include "runtime/device/backend/event_source.hpp"
#include "runtime/device/backend/open_device.hpp"

namespace ferry {

std::optional<DeviceAddress> BackendMemory::allocate(std::size_t bytes) const {
  FerryAddress address = 0;
  if (!device_.succeeded(device_.table().allocate(device_.handle(), bytes, &address),
                         FERRY_OUT_OF_MEMORY, "allocate memory"))
    return {};
  ++allocations_;
  events_.emit(event::MemoryObtained{{DeviceAddress{address}, bytes}});
  return DeviceAddress{address};
}

std::optional<DeviceAddress> BackendMemory::allocate_shared(std::size_t bytes) const {
  FerryAddress address = 0;
  if (!device_.succeeded(device_.table().allocate_shared(device_.handle(), bytes, &address),
                         FERRY_OUT_OF_MEMORY, "allocate shared memory"))
    return {};
  ++allocations_;
  events_.emit(event::MemoryObtained{{DeviceAddress{address}, bytes}});
  return DeviceAddress{address};
}

void BackendMemory::release(DeviceRange range) const {
  device_.table().release(device_.handle(), bits(range.begin), range.size);
  events_.emit(event::MemoryReturned{range});
}

void* BackendMemory::allocate_staging(std::size_t bytes) const {
  void* memory = nullptr;
  if (!device_.succeeded(device_.table().allocate_staging(device_.handle(), bytes, &memory),
                         FERRY_OUT_OF_MEMORY, "allocate memory"))
    return nullptr;
  ++allocations_;
  events_.emit(event::StagingObtained{bytes});
  return memory;
}

void BackendMemory::release_staging(void* memory, std::size_t bytes) const {
  device_.table().release_staging(device_.handle(), memory, bytes);
  events_.emit(event::StagingReturned{bytes});
}

void* BackendMemory::allocate_pinned(std::size_t bytes) const {
  void* memory = nullptr;
  const FerryStatus status = device_.table().allocate_staging(device_.handle(), bytes, &memory);
  return device_.succeeded(status, FERRY_OUT_OF_MEMORY, "pin memory") ? memory : nullptr;
}

void BackendMemory::release_pinned(void* memory, std::size_t bytes) const {
  device_.check(device_.table().release_staging(device_.handle(), memory, bytes),
                "free pinned memory");
}

bool BackendMemory::is_pinned(HostRange range) const {
  const auto ask = device_.table().is_pinned;
  return ask != nullptr && ask(device_.handle(), to_pointer(range.begin), range.size) != 0;
}

std::uint64_t BackendMemory::free_bytes(std::uint64_t otherwise) const {
  std::uint64_t bytes = otherwise;
  if (const auto ask = device_.table().free_memory)
    device_.check(ask(device_.handle(), &bytes), "tell its free memory");
  return bytes;
}

std::size_t BackendMemory::page_bytes() const {
  std::size_t bytes = 0;
  device_.check(device_.table().page_size(device_.handle(), &bytes), "tell its page size");
  return bytes;
}

std::optional<DeviceAddress> BackendMemory::reserve(std::size_t bytes) const {
  FerryAddress address = 0;
  if (!device_.succeeded(device_.table().reserve(device_.handle(), bytes, &address),
                         FERRY_OUT_OF_MEMORY, "reserve addresses"))
    return {};
  return DeviceAddress{address};
}

void BackendMemory::unreserve(DeviceRange range) const {
  device_.table().unreserve(device_.handle(), bits(range.begin), range.size);
}

bool BackendMemory::back(DeviceRange range) const {
  if (!device_.succeeded(device_.table().back(device_.handle(), bits(range.begin), range.size),
                         FERRY_OUT_OF_MEMORY, "allocate memory"))
    return false;
  ++allocations_;
  events_.emit(event::MemoryObtained{range});
  return true;
}

void BackendMemory::unback(DeviceRange range) const {
  device_.check(device_.table().unback(device_.handle(), bits(range.begin), range.size),
                "free memory");
  events_.emit(event::MemoryReturned{range});
}

void BackendMemory::discard_backing(DeviceRange range) const {
  device_.table().unback(device_.handle(), bits(range.begin), range.size);
  events_.emit(event::MemoryReturned{range});
}

void BackendMemory::move_backing(DeviceAddress to, DeviceRange from) const {
  device_.check(
      device_.table().move_backing(device_.handle(), bits(to), bits(from.begin), from.size),
      "move memory");
}

}  // namespace ferry
