// NVIDIA GPUs, through the CUDA Driver API. It uses the primary context, which the CUDA runtime and
// libraries such as cuBLAS share.
#include <ferry/plugin.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <string>

#include "plugins/common/guard.hpp"
#include "plugins/cuda/current_context.hpp"
#include "plugins/cuda/driver.hpp"
#include "plugins/cuda/image_check.hpp"
#include "plugins/cuda/module.hpp"
#include "plugins/cuda/peers.hpp"
#include "plugins/cuda/queue.hpp"
#include "plugins/cuda/virtual_memory.hpp"

// Images and kernels are the driver's own handles.
struct FerryDevice {
  CUdevice device = 0;
  CUcontext context = nullptr;
  ferry::cuda::VirtualMemory memory{device};
  ferry::cuda::Peers peers{device, context};
};

namespace ferry::cuda {
namespace {

using plugin::guarded;

constexpr int openacc_type = 5;  // acc_device_nvidia
std::uint64_t kernel_stack_bytes = 0;
std::uint64_t kernel_heap_bytes = 0;
bool is_virtual = false;
// Never destroyed, since a static destructor may still load code.
const JitOptions* jit_options = nullptr;

CUmodule module_of(FerryImage* image) { return reinterpret_cast<CUmodule>(image); }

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

/// The virtual GPU runs PTX, whichever GPU that was written for.
std::optional<unsigned> required_architecture(CUdevice device) {
  return is_virtual ? std::nullopt : std::optional(architecture(device));
}

/// As nvidia-smi spells it.
std::string uid_of(CUdevice device) {
  CUuuid uuid{};
  check(driver.device_uuid(&uuid, device), "cuDeviceGetUuid");
  constexpr std::string_view digits = "0123456789abcdef";
  std::string uid = "GPU";
  for (std::size_t index = 0; index < sizeof uuid.bytes; ++index) {
    if (index == 0 || (index >= 4 && index <= 10 && index % 2 == 0)) uid += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[index]);
    uid += {digits[byte >> 4U], digits[byte & 15U]};
  }
  return uid;
}

void initialize(const FerryPluginOptions* options, int* device_count) {
  kernel_stack_bytes = options->kernel_stack_bytes;
  kernel_heap_bytes = options->kernel_heap_bytes;
  // An older runtime's options end sooner.
  FerryPluginOptions given{};
  std::memcpy(&given, options, std::min<std::size_t>(options->size, sizeof given));
  delete jit_options;
  jit_options = new JitOptions{
      .cache_directory = given.cache_directory == nullptr ? "" : given.cache_directory,
      .level = given.has_jit_level != 0 ? std::optional(given.jit_level) : std::nullopt};
  is_virtual = given.virtual_driver != nullptr;
  open_driver(given.virtual_driver);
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
  plugin::copy_text(uid_of(device), info->uid, sizeof info->uid);
  info->openacc_type = openacc_type;
  info->memory_bytes = memory_bytes;
  info->reaches_host_memory = attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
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
  check_image(*source, required_architecture(device_at(ordinal)));
}

void close_device(FerryDevice* device) {
  const std::unique_ptr<FerryDevice> owner(device);
  FERRY_CUDA(cuDevicePrimaryCtxRelease, device->device);
}

void open_device(int ordinal, FerryDevice** result) {
  const CUdevice device = device_at(ordinal);
  CUcontext context = nullptr;
  FERRY_CUDA(cuDevicePrimaryCtxRetain, &context, device);
  try {
    const CurrentContext current(context);
    if (kernel_stack_bytes != 0) FERRY_CUDA(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, kernel_stack_bytes);
    if (kernel_heap_bytes != 0)
      FERRY_CUDA(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, kernel_heap_bytes);
    *result = new FerryDevice{device, context};
  } catch (...) {
    driver.cuDevicePrimaryCtxRelease(device);
    throw;
  }
}

void allocate(FerryDevice* device, std::size_t bytes, FerryAddress* address) {
  const CurrentContext current(device->context);
  CUdeviceptr memory = 0;
  FERRY_CUDA(cuMemAlloc, &memory, bytes);
  *address = memory;
}

void allocate_shared(FerryDevice* device, std::size_t bytes, FerryAddress* address) {
  constexpr unsigned attach_global = 1;  // CU_MEM_ATTACH_GLOBAL
  const CurrentContext current(device->context);
  CUdeviceptr memory = 0;
  FERRY_CUDA(cuMemAllocManaged, &memory, bytes, attach_global);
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

void page_size(FerryDevice* device, std::size_t* bytes) {
  const CurrentContext current(device->context);
  *bytes = device->memory.page_bytes();
}

void reserve(FerryDevice* device, std::size_t bytes, FerryAddress* address) {
  const CurrentContext current(device->context);
  CUdeviceptr reserved = 0;
  FERRY_CUDA(cuMemAddressReserve, &reserved, bytes, 0, 0, 0);
  *address = reserved;
}

void unreserve(FerryDevice* device, FerryAddress address, std::size_t bytes) {
  const CurrentContext current(device->context);
  FERRY_CUDA(cuMemAddressFree, address, bytes);
}

void back(FerryDevice* device, FerryAddress address, std::size_t bytes) {
  const CurrentContext current(device->context);
  device->memory.back(address, bytes);
}

void unback(FerryDevice* device, FerryAddress address, std::size_t bytes) {
  const CurrentContext current(device->context);
  device->memory.unback(address, bytes);
}

void move_backing(FerryDevice* device, FerryAddress to, FerryAddress from, std::size_t bytes) {
  const CurrentContext current(device->context);
  device->memory.move_backing(to, from, bytes);
}

void make_device_current(FerryDevice* device) { FERRY_CUDA(cuCtxSetCurrent, device->context); }

void attach_thread(FerryDevice* device) { offer_context(device->context); }

/// The driver knows nothing of pageable memory. cuPointerGetAttribute would say so with an error,
/// which compute-sanitizer lists.
FerryStatus check_pinned(FerryDevice* device, const void* memory, std::size_t bytes) {
  std::optional<CurrentContext> current;
  if (!was_left_current(device->context)) current.emplace(device->context);
  const auto first = reinterpret_cast<CUdeviceptr>(memory);
  for (const CUdeviceptr address : {first, first + bytes - 1}) {
    CUmemorytype type{};
    CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void* answer = &type;
    FERRY_CUDA(cuPointerGetAttributes, 1, &wanted, &answer, address);
    if (type == CUmemorytype{}) return FERRY_NOT_FOUND;
  }
  return FERRY_OK;
}

int is_pinned(FerryDevice* device, const void* memory, std::size_t bytes) {
  return guarded<check_pinned>(device, memory, bytes) == FERRY_OK ? 1 : 0;
}

void load_image(FerryDevice* device, const FerryImageSource* source, FerryImage** image) {
  check_image(*source, required_architecture(device->device));
  const CurrentContext current(device->context);
  *image = reinterpret_cast<FerryImage*>(
      load_module(*source, architecture(device->device), *jit_options));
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

void create_queue_on(FerryDevice* device, FerryQueueKind kind, FerryQueue** queue) {
  *queue = create_queue(device->context, kind);
}

void copy_from_peer(FerryQueue* queue, FerryAddress to, FerryDevice* source, FerryAddress from,
                    std::size_t bytes) {
  source->peers.admit(context_of(queue));
  copy_from_context(queue, to, source->context, from, bytes);
}

void create_fence_on(FerryDevice* device, FerryFence** fence) {
  *fence = create_fence(device->context);
}
void destroy_fence_on(FerryDevice* device, FerryFence* fence) {
  destroy_fence(device->context, fence);
}

void create_stamp_on(FerryDevice* device, FerryStamp** stamp) {
  *stamp = create_stamp(device->context);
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
    .create_queue = guarded<create_queue_on>,
    .destroy_queue = guarded<destroy_queue>,
    .upload = guarded<upload>,
    .download = guarded<download>,
    .copy = guarded<copy>,
    .launch = guarded<launch>,
    .wait_queue = guarded<wait_queue>,
    .query_queue = guarded<query_queue>,
    .create_fence = guarded<create_fence_on>,
    .destroy_fence = guarded<destroy_fence_on>,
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
    .native_queue = native_queue,
    .follow_native_queue = guarded<follow_native_queue>,
    .wait_fence = guarded<wait_fence>,
    .create_stamp = guarded<create_stamp_on>,
    .destroy_stamp = guarded<destroy_stamp>,
    .record_stamp = guarded<record_stamp>,
    .stamp_interval = guarded<stamp_interval>,
    .page_size = guarded<page_size>,
    .reserve = guarded<reserve>,
    .unreserve = guarded<unreserve>,
    .back = guarded<back>,
    .unback = guarded<unback>,
    .move_backing = guarded<move_backing>,
    .make_current = guarded<make_device_current>,
    .upload_and_wait = guarded<upload_and_wait>,
    .download_and_wait = guarded<download_and_wait>,
    .attach_thread = guarded<attach_thread>,
    .abandon_variables = nullptr,
    .allocate_shared = guarded<allocate_shared>,
    .copy_from_peer = guarded<copy_from_peer>,
};

}  // namespace
}  // namespace ferry::cuda

const FerryPlugin* ferry_plugin_query(std::uint32_t /*runtime_version*/) {
  return &ferry::cuda::table;
}
