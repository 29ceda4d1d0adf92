// NVIDIA GPUs, through the CUDA Driver API. It uses the primary context, which the CUDA runtime and
// libraries such as cuBLAS share.
#include <ferry/plugin.h>

#include <array>
#include <memory>
#include <memory_resource>
#include <string>
#include <vector>

#include "plugins/common/guard.hpp"
#include "plugins/cuda/current_context.hpp"
#include "plugins/cuda/driver.hpp"
#include "plugins/cuda/module.hpp"

// Images, kernels and fences are the driver's own handles.
struct FerryDevice {
  CUdevice device = 0;
  CUcontext context = nullptr;
};

struct FerryQueue {
  CUcontext context = nullptr;
  CUstream stream = nullptr;
};

namespace ferry::cuda {
namespace {

using plugin::guarded;

constexpr int openacc_type = 5;  // acc_device_nvidia
std::uint64_t kernel_stack_bytes = 0;
std::uint64_t kernel_heap_bytes = 0;

CUmodule module_of(FerryImage* image) { return reinterpret_cast<CUmodule>(image); }
CUevent event_of(FerryFence* fence) { return reinterpret_cast<CUevent>(fence); }

CUdevice device_at(int ordinal) {
  CUdevice device = 0;
  FERRY_CUDA(cuDeviceGet, &device, ordinal);
  return device;
}

std::uint32_t attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  FERRY_CUDA(cuDeviceGetAttribute, &value, which, device);
  return static_cast<std::uint32_t>(value);
}

unsigned architecture(CUdevice device) {
  return (10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
         attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

void initialize(const FerryPluginOptions* options, int* device_count) {
  kernel_stack_bytes = options->kernel_stack_bytes;
  kernel_heap_bytes = options->kernel_heap_bytes;
  open_driver();
  FERRY_CUDA(cuDeviceGetCount, device_count);
}

void describe_device(int ordinal, FerryDeviceInfo* info) {
  const CUdevice device = device_at(ordinal);
  int version = 0;
  std::size_t memory_bytes = 0;
  FERRY_CUDA(cuDriverGetVersion, &version);
  FERRY_CUDA(cuDeviceTotalMem, &memory_bytes, device);
  FERRY_CUDA(cuDeviceGetName, info->name, sizeof info->name, device);
  plugin::copy_text("Nvidia", info->vendor, sizeof info->vendor);
  plugin::copy_text(
      "CUDA Driver " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10),
      info->driver, sizeof info->driver);
  plugin::copy_text("sm_" + std::to_string(architecture(device)), info->architecture,
                    sizeof info->architecture);
  info->openacc_type = openacc_type;
  info->memory_bytes = memory_bytes;
  info->multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info->warp_size = attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  info->clock_khz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  info->max_grid_blocks = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  info->max_block_threads = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info->multiprocessor_threads =
      attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  info->multiprocessor_blocks =
      attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  info->multiprocessor_registers =
      attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
}

void check_image_for(int ordinal, const FerryImageSource* source) {
  check_image(*source, architecture(device_at(ordinal)));
}

void close_device(FerryDevice* device) {
  const std::unique_ptr<FerryDevice> owner(device);
  FERRY_CUDA(cuDevicePrimaryCtxRelease, device->device);
}

void open_device(int ordinal, FerryDevice** result) {
  FerryDevice device{.device = device_at(ordinal)};
  FERRY_CUDA(cuDevicePrimaryCtxRetain, &device.context, device.device);
  try {
    const CurrentContext current(device.context);
    if (kernel_stack_bytes != 0) FERRY_CUDA(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, kernel_stack_bytes);
    if (kernel_heap_bytes != 0)
      FERRY_CUDA(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, kernel_heap_bytes);
    *result = new FerryDevice(device);
  } catch (...) {
    driver.cuDevicePrimaryCtxRelease(device.device);
    throw;
  }
}

void allocate(FerryDevice* device, std::size_t bytes, FerryAddress* address) {
  const CurrentContext current(device->context);
  CUdeviceptr memory = 0;
  FERRY_CUDA(cuMemAlloc, &memory, bytes);
  *address = memory;
}

void release(FerryDevice* device, FerryAddress address, std::size_t /*bytes*/) {
  const CurrentContext current(device->context);
  FERRY_CUDA(cuMemFree, address);
}

void allocate_staging(FerryDevice* device, std::size_t bytes, void** memory) {
  const CurrentContext current(device->context);
  FERRY_CUDA(cuMemHostAlloc, memory, bytes, 0);
}

void release_staging(FerryDevice* device, void* memory, std::size_t /*bytes*/) {
  const CurrentContext current(device->context);
  FERRY_CUDA(cuMemFreeHost, memory);
}

void free_memory(FerryDevice* device, std::uint64_t* bytes) {
  const CurrentContext current(device->context);
  std::size_t total = 0;
  FERRY_CUDA(cuMemGetInfo, bytes, &total);
}

/// The driver knows nothing of pageable memory, and says so with an error.
FerryStatus check_pinned(FerryDevice* device, const void* memory, std::size_t bytes) {
  const CurrentContext current(device->context);
  const auto first = reinterpret_cast<CUdeviceptr>(memory);
  for (const CUdeviceptr address : {first, first + bytes - 1}) {
    CUmemorytype type{};
    if (driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) !=
        CUDA_SUCCESS) {
      return FERRY_NOT_FOUND;
    }
  }
  return FERRY_OK;
}

int is_pinned(FerryDevice* device, const void* memory, std::size_t bytes) {
  return guarded<check_pinned>(device, memory, bytes) == FERRY_OK ? 1 : 0;
}

void load_image(FerryDevice* device, const FerryImageSource* source, FerryImage** image) {
  check_image(*source, architecture(device->device));
  const CurrentContext current(device->context);
  *image = reinterpret_cast<FerryImage*>(load_module(*source));
}

void unload_image(FerryDevice* device, FerryImage* image) {
  const CurrentContext current(device->context);
  FERRY_CUDA(cuModuleUnload, module_of(image));
}

FerryStatus find_kernel(FerryDevice* device, FerryImage* image, const char* name,
                        FerryKernel** kernel, FerryKernelInfo* info) {
  const CurrentContext current(device->context);
  CUfunction function = nullptr;
  const CUresult result = driver.cuModuleGetFunction(&function, module_of(image), name);
  if (result == CUDA_ERROR_NOT_FOUND) return plugin::report(FERRY_NOT_FOUND, "no such kernel");
  check(result, "cuModuleGetFunction");
  int threads = 0;
  int registers = 0;
  FERRY_CUDA(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  FERRY_CUDA(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
  *kernel = reinterpret_cast<FerryKernel*>(function);
  info->max_block_threads = static_cast<std::uint32_t>(threads);
  info->thread_registers = static_cast<std::uint32_t>(registers);
  return FERRY_OK;
}

FerryStatus find_global(FerryDevice* device, FerryImage* image, const char* name,
                        FerryAddress* address, std::size_t* bytes) {
  const CurrentContext current(device->context);
  CUdeviceptr memory = 0;
  const CUresult result = driver.cuModuleGetGlobal(&memory, bytes, module_of(image), name);
  if (result == CUDA_ERROR_NOT_FOUND) return plugin::report(FERRY_NOT_FOUND, "no such global");
  check(result, "cuModuleGetGlobal");
  *address = memory;
  return FERRY_OK;
}

/// Not CU_STREAM_NON_BLOCKING: programs expect cuBLAS calls on the default stream to be ordered
/// with their directives.
void create_queue(FerryDevice* device, FerryQueueKind /*kind*/, FerryQueue** result) {
  const CurrentContext current(device->context);
  auto queue = std::make_unique<FerryQueue>(FerryQueue{.context = device->context});
  FERRY_CUDA(cuStreamCreate, &queue->stream, CU_STREAM_DEFAULT);
  *result = queue.release();
}

void destroy_queue(FerryQueue* queue) {
  const std::unique_ptr<FerryQueue> owner(queue);
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuStreamDestroy, queue->stream);
}

void upload(FerryQueue* queue, FerryAddress to, const void* from, std::size_t bytes) {
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuMemcpyHtoDAsync, to, from, bytes, queue->stream);
}

void download(FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes) {
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuMemcpyDtoHAsync, to, from, bytes, queue->stream);
}

void copy(FerryQueue* queue, FerryAddress to, FerryAddress from, std::size_t bytes) {
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuMemcpyDtoDAsync, to, from, bytes, queue->stream);
}

void launch(FerryQueue* queue, const FerryLaunch* request) {
  std::array<std::byte, 1024> buffer;
  std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size());
  std::pmr::vector<void*> parameters(request->parameter_count, &memory);
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    parameters[index] = const_cast<std::uint64_t*>(&request->parameters[index]);
  }
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuLaunchKernel, reinterpret_cast<CUfunction>(request->kernel), request->grid[0],
             request->grid[1], request->grid[2], request->block[0], request->block[1],
             request->block[2], request->shared_bytes, queue->stream, parameters.data(), nullptr);
}

void wait_queue(FerryQueue* queue) {
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuStreamSynchronize, queue->stream);
}

FerryStatus query_queue(FerryQueue* queue) {
  const CurrentContext current(queue->context);
  const CUresult result = driver.cuStreamQuery(queue->stream);
  if (result == CUDA_ERROR_NOT_READY) return FERRY_NOT_READY;
  check(result, "cuStreamQuery");
  return FERRY_OK;
}

void create_fence(FerryDevice* device, FerryFence** fence) {
  const CurrentContext current(device->context);
  CUevent event = nullptr;
  FERRY_CUDA(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  *fence = reinterpret_cast<FerryFence*>(event);
}

void destroy_fence(FerryDevice* device, FerryFence* fence) {
  const CurrentContext current(device->context);
  FERRY_CUDA(cuEventDestroy, event_of(fence));
}

void record_fence(FerryFence* fence, FerryQueue* queue) {
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuEventRecord, event_of(fence), queue->stream);
}

void await_fence(FerryQueue* queue, FerryFence* fence) {
  const CurrentContext current(queue->context);
  FERRY_CUDA(cuStreamWaitEvent, queue->stream, event_of(fence), 0);
}

constexpr FerryPlugin table{
    .version = FERRY_PLUGIN_VERSION,
    .size = sizeof table,
    .last_error = plugin::last_error,
    .initialize = guarded<initialize>,
    .describe_device = guarded<describe_device>,
    .check_image = guarded<check_image_for>,
    .open_device = guarded<open_device>,
    .close_device = guarded<close_device>,
    .allocate = guarded<allocate>,
    .release = guarded<release>,
    .allocate_staging = guarded<allocate_staging>,
    .release_staging = guarded<release_staging>,
    .load_image = guarded<load_image>,
    .unload_image = guarded<unload_image>,
    .find_kernel = guarded<find_kernel>,
    .find_global = guarded<find_global>,
    .create_queue = guarded<create_queue>,
    .destroy_queue = guarded<destroy_queue>,
    .upload = guarded<upload>,
    .download = guarded<download>,
    .copy = guarded<copy>,
    .launch = guarded<launch>,
    .wait_queue = guarded<wait_queue>,
    .query_queue = guarded<query_queue>,
    .create_fence = guarded<create_fence>,
    .destroy_fence = guarded<destroy_fence>,
    .record_fence = guarded<record_fence>,
    .await_fence = guarded<await_fence>,
    .begin_calls = begin_calls,
    .end_calls = end_calls,
    .free_memory = guarded<free_memory>,
    .is_pinned = is_pinned,
    .adopt_variable = nullptr,
    .drop_variable = nullptr,
    .native_device = [](FerryDevice* device) -> void* { return &device->device; },
    .native_context = [](FerryDevice* device) -> void* { return device->context; },
    .native_queue = [](FerryQueue* queue) -> void* { return queue->stream; },
};

}  // namespace
}  // namespace ferry::cuda

const FerryPlugin* ferry_plugin_query(std::uint32_t /*runtime_version*/) {
  return &ferry::cuda::table;
}
