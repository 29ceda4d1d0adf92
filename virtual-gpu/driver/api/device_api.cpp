// What the devices say of themselves. They have an H100's limits, and few multiprocessors.
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "virtual-gpu/driver/call.hpp"

namespace virtual_gpu::driver {
namespace {

int attribute_value(const Settings& settings, CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return static_cast<int>(settings.architecture / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return static_cast<int>(settings.architecture % 10);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return static_cast<int>(settings.multiprocessors);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
      return most_block_threads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
      return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return 0x7fffffff;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
      return 0xffff;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return 48 << 10;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return most_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:
      return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
      return 65536;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
      return 1'000'000;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:
      return 3;
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
      return 1;
    default:
      return 0;
  }
}

template <class Body>
CUresult about_device(const char* function, CUdevice device, Body body) {
  return call(function, [&](const Call& call) {
    static_cast<void>(call.primary_context(device));
    body(call.driver.settings);
  });
}

}  // namespace

extern "C" {

CUresult cuDriverGetVersion(int* version) {
  *version = 12060;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return call(__func__,
              [&](const Call& call) { *count = static_cast<int>(call.driver.settings.devices); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return about_device(__func__, ordinal, [&](const Settings&) { *device = ordinal; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return about_device(__func__, device, [&](const Settings&) {
    static_cast<void>(
        std::snprintf(name, static_cast<std::size_t>(std::max(length, 0)), "Ferry virtual GPU"));
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return about_device(__func__, device, [&](const Settings&) {
    std::iota(std::begin(uuid->bytes), std::end(uuid->bytes), static_cast<char>(device));
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return about_device(__func__, device, [&](const Settings& settings) {
    *value = attribute_value(settings, attribute);
  });
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  return about_device(__func__, device,
                      [&](const Settings& settings) { *bytes = settings.memory_bytes; });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return call(__func__, [&](const Call& call) {
    *can = &call.primary_context(device) == &call.primary_context(peer) ? 0 : 1;
  });
}

}  // extern "C"

}  // namespace virtual_gpu::driver
