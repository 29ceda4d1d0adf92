#include "virtual-gpu/driver/allocations.hpp"

#include "virtual-gpu/driver/objects.hpp"

namespace virtual_gpu::driver {

void Capacity::take(CUdevice device, std::uint64_t bytes) {
  if (bytes > free_bytes(device)) throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  free_bytes_.at(static_cast<std::size_t>(device)) -= bytes;
}

void Capacity::give_back(CUdevice device, std::uint64_t bytes) {
  free_bytes_.at(static_cast<std::size_t>(device)) += bytes;
}

std::uint64_t Allocations::allocate(CUcontext owner, Kind kind, std::uint64_t bytes) {
  require(bytes > 0, "the size is 0");
  const std::shared_ptr<void> storage = machine::map_pages(bytes);
  if (!storage) throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  const bool is_on_device = kind == Kind::allocation;
  if (is_on_device) capacity_.take(owner->device, bytes);
  machine::fill_with_garbage(storage.get(), bytes);
  const auto address = reinterpret_cast<std::uint64_t>(storage.get());
  map_.add(
      {address, bytes, kind, is_on_device ? only(owner->device) : machine::every_device, storage});
  allocations_[address] = {owner, kind, bytes};
  return address;
}

void Allocations::register_host_memory(CUcontext owner, std::uint64_t address,
                                       std::uint64_t bytes) {
  require(address != 0 && address + bytes > address, "the range is empty");
  const auto last = map_.at_or_below(address + bytes - 1);
  if (last && last->begin + last->bytes > address) {
    throw Failure{CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED};
  }
  map_.add({address, bytes, Kind::registered, machine::every_device});
  allocations_[address] = {owner, Kind::registered, bytes};
}

CUcontext Allocations::owner_of(std::uint64_t address) const {
  const auto found = allocations_.find(address);
  return found == allocations_.end() ? nullptr : found->second.owner;
}

void Allocations::free(std::uint64_t address, Kind kind) {
  const auto found = allocations_.find(address);
  require(
      found != allocations_.end() &&
          (found->second.kind == kind ||
           (found->second.kind == Kind::managed && kind == Kind::allocation)),
      "the address is not the start of such an allocation",
      kind == Kind::registered ? CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED : CUDA_ERROR_INVALID_VALUE);
  const Allocation& allocation = found->second;
  if (allocation.kind == Kind::allocation)
    capacity_.give_back(allocation.owner->device, allocation.bytes);
  map_.remove(address);
  allocations_.erase(found);
}

std::size_t Allocations::free_all(CUcontext owner) {
  const std::size_t before = allocations_.size();
  for (auto next = allocations_.begin(); next != allocations_.end();) {
    const auto [address, allocation] = *next++;
    if (allocation.owner == owner) free(address, allocation.kind);
  }
  return before - allocations_.size();
}

}  // namespace virtual_gpu::driver
