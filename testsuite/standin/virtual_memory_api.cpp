// Virtual memory management. Unmapping waits for nothing, so queued work that still needs the
// memory faults when it gets its turn.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "testsuite/standin/machine.hpp"

using namespace standin;  // NOLINT(google-build-using-namespace): the entry points are global.

namespace {

/// Smaller than a real GPU's 2 MiB if a test says so.
std::size_t page_bytes() { return setting("STANDIN_PAGE_KIB", 2048) << 10U; }

struct Physical {
  std::size_t bytes;
  CUcontext context;
  /// Its mappings, and one until it is released.
  int users = 1;
};

struct Tables {
  std::map<CUdeviceptr, std::size_t> reserved;
  /// A handle is the descriptor of a file in memory.
  std::map<CUmemGenericAllocationHandle, Physical> physical;
  std::map<CUdeviceptr, CUmemGenericAllocationHandle> mapped;
};

Tables& tables() {
  static auto* const instance = new Tables;
  return *instance;
}

void* protect(CUdeviceptr address, std::size_t bytes) {
  return mmap(reinterpret_cast<void*>(address), bytes, PROT_NONE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address != 0 ? MAP_FIXED : 0), -1, 0);
}

void require_whole_pages(std::size_t bytes) {
  require(bytes > 0 && bytes % page_bytes() == 0, "the size is no multiple of the granularity");
}

void require_reserved(CUdeviceptr address, std::size_t bytes) {
  require(tables().reserved.contains(address) && tables().reserved[address] == bytes,
          "the range is not a reservation");
}

void drop_user(CUmemGenericAllocationHandle handle) {
  require(tables().physical.contains(handle), "the memory was never made, or has been released");
  Physical& memory = tables().physical.at(handle);
  if (--memory.users > 0) return;
  memory.context->allocated_bytes -= memory.bytes;
  close(static_cast<int>(handle));
  tables().physical.erase(handle);
}

}  // namespace

CUresult cuMemGetAllocationGranularity(std::size_t* bytes,
                                       const CUmemAllocationProp* /*properties*/,
                                       CUmemAllocationGranularity_flags /*option*/) {
  const Call call(__func__);
  *bytes = page_bytes();
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* address, std::size_t bytes, std::size_t /*alignment*/,
                             CUdeviceptr /*wanted*/, unsigned long long /*flags*/) {
  const Call call(__func__);
  require_whole_pages(bytes);
  void* memory = protect(0, bytes);
  if (memory == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = reinterpret_cast<CUdeviceptr>(memory);
  tables().reserved[*address] = bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, std::size_t bytes) {
  const Call call(__func__);
  require_reserved(address, bytes);
  require(!tables().mapped.contains(address), "the range is still mapped");
  tables().reserved.erase(address);
  munmap(reinterpret_cast<void*>(address), bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, std::size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long /*flags*/) {
  const Call call(__func__);
  CUcontext context = ContextStack::top();
  require_whole_pages(bytes);
  require(properties->type == CU_MEM_ALLOCATION_TYPE_PINNED &&
              properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
              properties->location.id == context->device,
          "the properties are not those of this device's memory");
  if (bytes > device_bytes() - context->allocated_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  const int file = memfd_create("device memory", MFD_CLOEXEC);
  require(file >= 0 && ftruncate(file, static_cast<off_t>(bytes)) == 0,
          "the stand-in cannot make that many allocations");
  *handle = static_cast<CUmemGenericAllocationHandle>(file);
  tables().physical.emplace(*handle, Physical{bytes, context});
  context->allocated_bytes += bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  const Call call(__func__);
  drop_user(handle);
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, std::size_t bytes, std::size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long /*flags*/) {
  const Call call(__func__);
  require_reserved(address, bytes);
  require(offset == 0 && tables().physical.contains(handle) &&
              tables().physical.at(handle).bytes == bytes,
          "the memory must be mapped whole");
  require(tables().mapped.emplace(address, handle).second, "the range is mapped already");
  ++tables().physical.at(handle).users;
  require(mmap(reinterpret_cast<void*>(address), bytes, PROT_NONE, MAP_SHARED | MAP_FIXED,
               static_cast<int>(handle), 0) != MAP_FAILED,
          "the stand-in cannot map it");
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, std::size_t bytes, const CUmemAccessDesc* access,
                        std::size_t count) {
  const Call call(__func__);
  require(tables().mapped.contains(address), "the range is not mapped");
  require(count == 1 && access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
          "the stand-in lacks this kind of access");
  mprotect(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE);
  machine().allocations.emplace(address,
                                Allocation{bytes, ContextStack::top(), Allocation::Kind::mapped});
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, std::size_t bytes) {
  const Call call(__func__);
  require_reserved(address, bytes);
  require(tables().mapped.contains(address), "the range is not mapped");
  machine().allocations.erase(address);
  protect(address, bytes);
  drop_user(tables().mapped.extract(address).mapped());
  return CUDA_SUCCESS;
}
