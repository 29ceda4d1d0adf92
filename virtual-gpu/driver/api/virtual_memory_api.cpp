// Virtual memory management.
#include <span>

#include "virtual-gpu/driver/call.hpp"

namespace virtual_gpu::driver {
namespace {

CUdevice device_at(const Call& call, const CUmemLocation& location) {
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
    throw Failure{CUDA_ERROR_NOT_SUPPORTED, "the virtual GPU maps only a device's own memory"};
  }
  return call.primary_context(location.id).device;
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(std::size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags /*option*/) {
  return call(__func__, [&](const Call& call) {
    device_at(call, properties->location);
    *bytes = call.driver.settings.page_bytes;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, std::size_t bytes, std::size_t alignment,
                             CUdeviceptr /*wanted*/, unsigned long long /*flags*/) {
  return call(__func__, [&](const Call& call) {
    *address = call.driver.virtual_memory.reserve(bytes, alignment);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, std::size_t bytes) {
  return call(__func__,
              [&](const Call& call) { call.driver.virtual_memory.unreserve(address, bytes); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, std::size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long /*flags*/) {
  return call(__func__, [&](const Call& call) {
    require(properties->type == CU_MEM_ALLOCATION_TYPE_PINNED, "the memory's type must be pinned");
    *handle = call.driver.virtual_memory.create(device_at(call, properties->location), bytes);
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return call(__func__, [&](const Call& call) { call.driver.virtual_memory.release(handle); });
}

CUresult cuMemMap(CUdeviceptr address, std::size_t bytes, std::size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long /*flags*/) {
  return call(__func__, [&](const Call& call) {
    require(offset == 0, "the offset must be 0");
    call.driver.virtual_memory.map(address, bytes, handle);
  });
}

CUresult cuMemUnmap(CUdeviceptr address, std::size_t bytes) {
  return call(__func__,
              [&](const Call& call) { call.driver.virtual_memory.unmap(address, bytes); });
}

CUresult cuMemSetAccess(CUdeviceptr address, std::size_t bytes, const CUmemAccessDesc* access,
                        std::size_t count) {
  return call(__func__, [&](const Call& call) {
    for (const CUmemAccessDesc& grant : std::span(access, count)) {
      if (grant.flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE) {
        throw Failure{CUDA_ERROR_NOT_SUPPORTED,
                      "the virtual GPU grants only reading and writing together"};
      }
      call.driver.virtual_memory.allow(address, bytes, only(device_at(call, grant.location)));
    }
  });
}

}  // extern "C"

}  // namespace virtual_gpu::driver
