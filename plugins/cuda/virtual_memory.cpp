#include "plugins/cuda/virtual_memory.hpp"

namespace ferry::cuda {

VirtualMemory::VirtualMemory(CUdevice device) {
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties_.location.id = device;
}

std::size_t VirtualMemory::page_bytes() const {
  std::size_t bytes = 0;
  FERRY_CUDA(cuMemGetAllocationGranularity, &bytes, &properties_, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  return bytes;
}

void VirtualMemory::map(CUdeviceptr address, std::size_t bytes,
                        CUmemGenericAllocationHandle memory) {
  FERRY_CUDA(cuMemMap, address, bytes, 0, memory, 0);
  const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUresult result = driver.cuMemSetAccess(address, bytes, &access, 1);
  if (result != CUDA_SUCCESS) driver.cuMemUnmap(address, bytes);
  check(result, "cuMemSetAccess");
  backing_[address] = memory;
}

void VirtualMemory::back(CUdeviceptr address, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  CUmemGenericAllocationHandle memory = 0;
  FERRY_CUDA(cuMemCreate, &memory, bytes, &properties_, 0);
  try {
    map(address, bytes, memory);
  } catch (...) {
    driver.cuMemRelease(memory);
    throw;
  }
}

void VirtualMemory::unback(CUdeviceptr address, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  FERRY_CUDA(cuMemUnmap, address, bytes);
  FERRY_CUDA(cuMemRelease, backing_.extract(address).mapped());
}

/// The memory has both addresses for a moment, so that a failure leaves it at the old one.
void VirtualMemory::move_backing(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  map(to, bytes, backing_.at(from));
  const CUresult result = driver.cuMemUnmap(from, bytes);
  if (result != CUDA_SUCCESS) driver.cuMemUnmap(to, bytes);
  backing_.erase(result == CUDA_SUCCESS ? from : to);
  check(result, "cuMemUnmap");
}

}  // namespace ferry::cuda
