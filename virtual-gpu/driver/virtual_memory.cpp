#include "virtual-gpu/driver/virtual_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <iterator>

#include "virtual-gpu/driver/failure.hpp"

namespace virtual_gpu::driver {
namespace {

void* checked(void* pages) {
  if (pages == MAP_FAILED) throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  return pages;
}

}  // namespace

void VirtualMemory::require_whole_pages(std::uint64_t bytes) const {
  require(bytes > 0 && bytes % page_bytes_ == 0, "the size is no multiple of the granularity");
}

void VirtualMemory::require_whole_mappings(std::uint64_t address, std::uint64_t bytes) const {
  std::uint64_t covered = 0;
  while (covered < bytes && mappings_.contains(address + covered)) {
    covered += mappings_.at(address + covered).memory.bytes;
  }
  require(bytes > 0 && covered == bytes, "the range does not consist of whole mappings");
}

bool VirtualMemory::has_mapping_in(std::uint64_t address, std::uint64_t bytes) const {
  const auto after = mappings_.lower_bound(address + bytes);
  if (after == mappings_.begin()) return false;
  return std::prev(after)->first + std::prev(after)->second.memory.bytes > address;
}

std::uint64_t VirtualMemory::reserve(std::uint64_t bytes, std::uint64_t alignment) {
  require_whole_pages(bytes);
  alignment = std::max(alignment, page_bytes_);
  const std::shared_ptr<void> pages =
      bytes + alignment > bytes ? machine::map_pages(bytes + alignment) : nullptr;
  if (!pages) throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  const std::uint64_t address =
      (reinterpret_cast<std::uint64_t>(pages.get()) + alignment - 1) / alignment * alignment;
  reservations_[address] = {bytes, pages};
  return address;
}

void VirtualMemory::unreserve(std::uint64_t address, std::uint64_t bytes) {
  require(reservations_.contains(address) && reservations_.at(address).bytes == bytes,
          "the range is not a reservation");
  require(!has_mapping_in(address, bytes), "the range is still mapped");
  reservations_.erase(address);
}

VirtualMemory::Handle VirtualMemory::create(CUdevice device, std::uint64_t bytes) {
  require_whole_pages(bytes);
  if (bytes > capacity_.free_bytes(device)) throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
  // Shared pages are the ones that can be mapped a second time.
  void* pages = checked(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  capacity_.take(device, bytes);
  const auto free_pages = [this, device, bytes](void* start) {
    munmap(start, bytes);
    capacity_.give_back(device, bytes);
  };
  memories_[++last_handle_] = {bytes, {pages, free_pages}};
  machine::fill_with_garbage(pages, bytes);
  // The pages keep their contents. The process's resident size would otherwise count them twice.
  madvise(pages, bytes, MADV_DONTNEED);
  return last_handle_;
}

void VirtualMemory::release(Handle handle) {
  require(memories_.erase(handle) > 0, "the memory was never made, or has been released");
}

void VirtualMemory::map(std::uint64_t address, std::uint64_t bytes, Handle handle) {
  require(memories_.contains(handle), "the memory was never made, or has been released");
  const Memory& memory = memories_.at(handle);
  require(bytes == memory.bytes, "the size is not that of the memory");
  const auto after = reservations_.upper_bound(address);
  require(after != reservations_.begin() && address % page_bytes_ == 0,
          "the range is not reserved");
  const auto& [begin, reservation] = *std::prev(after);
  require(address - begin + bytes <= reservation.bytes, "the range is not reserved");
  require(!has_mapping_in(address, bytes), "the range is already mapped");
  checked(mremap(memory.pages.get(), 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
                 reinterpret_cast<void*>(address)));
  mappings_[address] = {memory, reservation.pages};
}

void VirtualMemory::unmap(std::uint64_t address, std::uint64_t bytes) {
  require_whole_mappings(address, bytes);
  for (auto next = mappings_.find(address);
       next != mappings_.end() && next->first < address + bytes;) {
    map_.remove(next->first);
    next = mappings_.erase(next);
  }
  // A kernel that is running must not crash the process.
  checked(mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0));
}

void VirtualMemory::allow(std::uint64_t address, std::uint64_t bytes, machine::DeviceSet devices) {
  require_whole_mappings(address, bytes);
  for (auto next = mappings_.find(address);
       next != mappings_.end() && next->first < address + bytes; ++next) {
    Mapping& mapping = next->second;
    mapping.devices |= devices;
    map_.add({next->first, mapping.memory.bytes, machine::Region::Kind::mapped, mapping.devices,
              mapping.reserved_pages});
  }
}

}  // namespace virtual_gpu::driver
