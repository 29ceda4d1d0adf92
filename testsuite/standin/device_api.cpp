// Devices and contexts. The GPUs have an H100's limits; STANDIN_DEVICES, STANDIN_SM and
// STANDIN_MEMORY_MIB change their number, architecture and size, and STANDIN_INIT_ERROR fails
// cuInit.
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "testsuite/standin/machine.hpp"

using namespace standin;  // NOLINT(google-build-using-namespace): the entry points are global.
using Needs = Call::Needs;

namespace {

CUctx_st& context_of(CUdevice device) {
  require(device >= 0 && static_cast<std::size_t>(device) < machine().contexts.size(),
          "there is no such device");
  return machine().contexts[static_cast<std::size_t>(device)];
}

void release(CUctx_st& context) {
  require(context.retained > 0, "the context is released more often than it was retained");
  if (--context.retained > 0) return;
  const bool has_memory = std::ranges::any_of(
      machine().allocations, [&](const auto& entry) { return entry.second.context == &context; });
  const bool has_streams = std::ranges::any_of(
      machine().streams, [&](const auto& entry) { return entry.first->context == &context; });
  // The real driver would clean up, but only if nobody else happens to hold the context.
  require(is_lenient() || (!has_memory && !has_streams),
          "the context is released with memory or streams left in it");
}

int attribute_value(CUdevice_attribute attribute) {
  const auto architecture = static_cast<int>(setting("STANDIN_SM", 90));
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, architecture / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, architecture % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'980'000},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 0x7fffffff},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
      {CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 3}};
  const auto found = values.find(attribute);
  return found == values.end() ? 0 : found->second;
}

}  // namespace

CUresult cuInit(unsigned flags) {
  const Call call(__func__, Needs::nothing);
  require(flags == 0, "the flags must be 0");
  if (const auto error = setting("STANDIN_INIT_ERROR", 0)) return static_cast<CUresult>(error);
  while (machine().contexts.size() < setting("STANDIN_DEVICES", 1)) {
    machine().contexts.push_back({.device = static_cast<CUdevice>(machine().contexts.size())});
  }
  machine().initialized = true;
  return machine().contexts.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "refused by the stand-in driver";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  const Call call(__func__, Needs::driver);
  *count = static_cast<int>(machine().contexts.size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  const Call call(__func__, Needs::driver);
  *device = context_of(ordinal).device;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  const Call call(__func__, Needs::driver);
  static_cast<void>(std::snprintf(name, static_cast<std::size_t>(length), "Stand-in GPU %d",
                                  context_of(device).device));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  const Call call(__func__, Needs::driver);
  std::iota(std::begin(uuid->bytes), std::end(uuid->bytes),
            static_cast<char>(context_of(device).device));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const Call call(__func__, Needs::driver);
  context_of(device);
  *value = attribute_value(attribute);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  const Call call(__func__, Needs::driver);
  context_of(device);
  *bytes = device_bytes();
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const Call call(__func__, Needs::driver);
  *context = &context_of(device);
  ++(*context)->retained;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  const Call call(__func__, Needs::driver);
  release(context_of(device));
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  const Call call(__func__, Needs::driver);
  *context = ContextStack::top();
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  const Call call(__func__, Needs::driver);
  ContextStack::top() = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit /*limit*/, std::size_t /*value*/) {
  const Call call(__func__);
  return CUDA_SUCCESS;
}

// The rest is for the stock runtimes. A context that they create is the primary one.

extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  const Call call(__func__, Needs::driver);
  *context = &context_of(device);
  ++(*context)->retained;
  ContextStack::push(*context);
  return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context) {
  const Call call(__func__, Needs::driver);
  release(*context);
  if (ContextStack::top() == context) ContextStack::pop();
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  const Call call(__func__, Needs::driver);
  ContextStack::push(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  const Call call(__func__, Needs::driver);
  CUcontext popped = ContextStack::pop();
  if (context != nullptr) *context = popped;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  const Call call(__func__, Needs::driver);
  if (ContextStack::top() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  *device = ContextStack::top()->device;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(std::size_t* value, CUlimit /*limit*/) {
  const Call call(__func__);
  *value = 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  const Call call(__func__, Needs::driver);
  *flags = CU_CTX_SCHED_BLOCKING_SYNC;
  *active = context_of(device).retained > 0 ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice /*device*/, unsigned /*flags*/) {
  const Call call(__func__, Needs::driver);
  return CUDA_SUCCESS;
}
