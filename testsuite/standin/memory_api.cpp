// Memory and copies. A copy reads and writes when its stream gets to it, pageable memory included:
// the real driver is often earlier, but does not promise it.
#include <cstring>

#include "testsuite/standin/machine.hpp"

using namespace standin;  // NOLINT(google-build-using-namespace): the entry points are global.
using Kind = Allocation::Kind;

namespace {

std::uint64_t address_of(const void* memory) { return reinterpret_cast<std::uint64_t>(memory); }

void check_host_memory(const void* memory, std::size_t bytes) {
  require(memory != nullptr, "the host address is null");
  const auto found = machine().find(address_of(memory));
  if (found == machine().allocations.end()) return;
  require(found->second.kind == Kind::pinned, "the host address is in device memory");
  require(address_of(memory) + bytes <= found->first + found->second.bytes,
          "the range runs past the end of its pinned allocation");
}

void check_is_pinned(const void* memory, std::size_t bytes) {
  check_host_memory(memory, bytes);
  require(machine().find(address_of(memory)) != machine().allocations.end(),
          "the memory is pageable, so the copy may not be done on return");
}

void move_bytes(void* to, const void* from, std::size_t bytes) {
  std::memmove(to, from, bytes);
  machine().microseconds += 1 + (static_cast<double>(bytes) / 50e3);
}

CUresult enqueue_copy(void* to, const void* from, std::size_t bytes, CUstream stream) {
  machine().enqueue(stream, {.work = [=] { move_bytes(to, from, bytes); }});
  return CUDA_SUCCESS;
}

CUresult upload(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  check_host_memory(from, bytes);
  void* target = machine().device_memory(to, bytes);
  if (!is_lenient() || stream == nullptr) return enqueue_copy(target, from, bytes, stream);
  const std::string captured(static_cast<const char*>(from), bytes);
  machine().enqueue(stream, {.work = [=] { captured.copy(static_cast<char*>(target), bytes); }});
  return CUDA_SUCCESS;
}

CUresult download(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  check_host_memory(to, bytes);
  return enqueue_copy(to, machine().device_memory(from, bytes), bytes, stream);
}

CUresult allocate_pinned(void** memory, std::size_t bytes) {
  *memory = machine().allocate(bytes, Kind::pinned);
  return *memory == nullptr ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  const Call call(__func__);
  require(bytes > 0, "the size is 0");
  const bool fits = bytes <= device_bytes() - ContextStack::top()->allocated_bytes;
  *address = fits ? address_of(machine().allocate(bytes, Kind::device)) : 0;
  return *address == 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  const Call call(__func__);
  machine().free(address, Kind::device);
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  const Call call(__func__);
  return allocate_pinned(memory, bytes);
}

CUresult cuMemFreeHost(void* memory) {
  const Call call(__func__);
  machine().free(address_of(memory), Kind::pinned);
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  const Call call(__func__);
  *total = device_bytes();
  *free = *total - ContextStack::top()->allocated_bytes;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  const Call call(__func__);
  require(attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, "the stand-in lacks this attribute");
  const auto found = machine().find(address);
  if (found == machine().allocations.end()) return CUDA_ERROR_INVALID_VALUE;
  *static_cast<CUmemorytype*>(value) =
      found->second.kind == Kind::pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  const StreamCall call(__func__, stream);
  if (!call.has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  return upload(to, from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  const StreamCall call(__func__, stream);
  if (!call.has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  return download(to, from, bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  const StreamCall call(__func__, stream);
  if (!call.has_context()) return CUDA_ERROR_INVALID_CONTEXT;
  return enqueue_copy(machine().device_memory(to, bytes), machine().device_memory(from, bytes),
                      bytes, stream);
}

// On the thread's own default stream, so ahead of all that other streams still hold.

extern "C" CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr to, const void* from, std::size_t bytes) {
  const Call call(__func__);
  check_is_pinned(from, bytes);
  move_bytes(machine().device_memory(to, bytes), from, bytes);
  return CUDA_SUCCESS;
}

extern "C" CUresult cuMemcpyDtoH_v2_ptds(void* to, CUdeviceptr from, std::size_t bytes) {
  const Call call(__func__);
  check_is_pinned(to, bytes);
  move_bytes(to, machine().device_memory(from, bytes), bytes);
  return CUDA_SUCCESS;
}

// The rest is for the stock runtimes.

CUresult cuMemAllocHost(void** memory, std::size_t bytes) {
  const Call call(__func__);
  return allocate_pinned(memory, bytes);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  const Call call(__func__);
  return upload(to, from, bytes, nullptr);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  const Call call(__func__);
  return download(to, from, bytes, nullptr);
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, std::size_t* bytes, CUdeviceptr address) {
  // This is how libgomp finds out that it is in a callback.
  if (in_callback) return CUDA_ERROR_NOT_PERMITTED;
  const Call call(__func__);
  const auto found = machine().find(address);
  if (found == machine().allocations.end()) return CUDA_ERROR_NOT_FOUND;
  *base = found->first;
  *bytes = found->second.bytes;
  return CUDA_SUCCESS;
}

// For the hand-written CUDA workloads.

CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t bytes, CUstream /*stream*/) {
  return cuMemAlloc(address, bytes);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream /*stream*/) { return cuMemFree(address); }

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t bytes,
                         CUstream stream) {
  const Call call(__func__);
  void* memory = machine().device_memory(address, bytes);
  machine().enqueue(stream, {.work = [=] { std::memset(memory, value, bytes); }});
  return CUDA_SUCCESS;
}
