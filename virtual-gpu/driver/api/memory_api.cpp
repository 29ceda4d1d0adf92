// Getting memory, giving it back, and asking about it.
#include "virtual-gpu/driver/call.hpp"

namespace virtual_gpu::driver {
namespace {

using RegionKind = machine::Region::Kind;

CUresult allocate(const char* function, CUdeviceptr* address, RegionKind kind, std::size_t bytes) {
  return call(function, [&](const Call& call) {
    *address = call.driver.allocations.allocate(&call.current_context(), kind, bytes);
  });
}

CUresult allocate_pinned(const char* function, void** memory, std::size_t bytes) {
  CUdeviceptr address = 0;
  const CUresult result = allocate(function, &address, RegionKind::pinned, bytes);
  *memory = reinterpret_cast<void*>(address);
  return result;
}

/// As the driver does, it waits for all the work that might use the memory.
CUresult free_memory(const char* function, CUdeviceptr address, RegionKind kind) {
  return call(function, [&](const Call& call) {
    if (address == 0) return;
    call.expect(ContextStack::top() != nullptr, "this thread has no current context");
    if (const CUctx_st* owner = call.driver.allocations.owner_of(address)) call.synchronize(*owner);
    call.driver.allocations.free(address, kind);
  });
}

/// For an address that the driver does not know, the values are 0.
void describe(const Call& call, const machine::Region* region, CUpointer_attribute attribute,
              void* value) {
  if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT) {
    *static_cast<CUcontext*>(value) =
        region == nullptr ? nullptr : call.driver.allocations.owner_of(region->begin);
    return;
  }
  if (attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
    throw Failure{CUDA_ERROR_NOT_SUPPORTED, "the virtual GPU lacks this attribute of pointers"};
  }
  unsigned type = 0;
  if (region != nullptr)
    type = region->is_host_memory() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  *static_cast<unsigned*>(value) = type;
}

}  // namespace

extern "C" {

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  return allocate(__func__, address, RegionKind::allocation, bytes);
}

CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t bytes, CUstream /*stream*/) {
  return allocate(__func__, address, RegionKind::allocation, bytes);
}

CUresult cuMemAllocManaged(CUdeviceptr* address, std::size_t bytes, unsigned /*flags*/) {
  return allocate(__func__, address, RegionKind::managed, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  return free_memory(__func__, address, RegionKind::allocation);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream /*stream*/) {
  return free_memory(__func__, address, RegionKind::allocation);
}

CUresult cuMemAllocHost(void** memory, std::size_t bytes) {
  return allocate_pinned(__func__, memory, bytes);
}

CUresult cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return allocate_pinned(__func__, memory, bytes);
}

CUresult cuMemFreeHost(void* memory) {
  return free_memory(__func__, reinterpret_cast<CUdeviceptr>(memory), RegionKind::pinned);
}

CUresult cuMemHostRegister(void* memory, std::size_t bytes, unsigned /*flags*/) {
  return call(__func__, [&](const Call& call) {
    call.driver.allocations.register_host_memory(&call.current_context(),
                                                 reinterpret_cast<CUdeviceptr>(memory), bytes);
  });
}

CUresult cuMemHostUnregister(void* memory) {
  return free_memory(__func__, reinterpret_cast<CUdeviceptr>(memory), RegionKind::registered);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned /*flags*/) {
  return call(__func__, [&](const Call& call) {
    *address = reinterpret_cast<CUdeviceptr>(memory);
    const auto region = call.driver.memory.holding(*address);
    if (!region || !region->is_host_memory()) throw Failure{CUDA_ERROR_INVALID_VALUE};
  });
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return call(__func__, [&](const Call& call) {
    *free = call.driver.capacity.free_bytes(call.current_context().device);
    *total = call.driver.settings.memory_bytes;
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, std::size_t* bytes, CUdeviceptr address) {
  return call(__func__, [&](const Call& call) {
    if (ContextStack::top() != nullptr) static_cast<void>(call.current_context());
    const auto region = call.driver.memory.holding(address);
    if (!region) throw Failure{CUDA_ERROR_NOT_FOUND};
    if (base != nullptr) *base = region->begin;
    if (bytes != nullptr) *bytes = region->bytes;
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return call(__func__, [&](const Call& call) {
    const auto region = call.driver.memory.holding(address);
    if (!region) throw Failure{CUDA_ERROR_INVALID_VALUE};
    describe(call, region.get(), attribute, value);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return call(__func__, [&](const Call& call) {
    const auto region = call.driver.memory.holding(address);
    for (unsigned index = 0; index < count; ++index) {
      describe(call, region.get(), attributes[index], values[index]);
    }
  });
}

}  // extern "C"

}  // namespace virtual_gpu::driver
