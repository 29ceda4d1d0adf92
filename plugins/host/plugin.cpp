// The host device: this machine's processors, with memory of their own and asynchronous queues.
#include <ferry/plugin.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

#include <chrono>
#include "plugins/common/command_queue.hpp"
#include "plugins/common/guard.hpp"
#include "plugins/host/image.hpp"
#include "plugins/host/kernel_call.hpp"
#include "plugins/host/memory.hpp"
#include "plugins/host/variables.hpp"

struct FerryDevice {
  ferry::host::Memory memory;
  ferry::host::Variables variables{};
  std::atomic<std::uint64_t> queues_made{0};
};

struct FerryImage : ferry::host::Image {
  using Image::Image;
};

/// A blocking queue does its work on the caller's thread, and is idle between calls.
struct FerryQueue {
  FerryDevice& device;
  FerryQueueKind kind;
  ferry::plugin::CommandQueue commands;

  template <class Command>
  void submit(Command command) {
    if (kind == FERRY_QUEUE_BLOCKING) return command();
    commands.add(std::move(command));
  }
};

struct FerryFence {
  std::shared_ptr<ferry::plugin::Progress> progress;
  std::uint64_t position = 0;
};

struct FerryStamp {
  static constexpr std::int64_t not_reached = -1;
  std::atomic<std::int64_t> nanoseconds{not_reached};
};

namespace ferry::host {
namespace {

using plugin::CommandQueue;
using plugin::Failure;
using plugin::guarded;
using plugin::Progress;
using Side = Variables::Side;

constexpr int openacc_type = 3;  // acc_device_ferry_host
std::atomic<std::uint64_t> disturb_seed{0};

void initialize(const FerryPluginOptions* options, int* device_count) {
  disturb_seed.store(options->disturb_seed);
  *device_count = static_cast<int>(options->emulated_devices);
}

void describe_device(int ordinal, FerryDeviceInfo* info) {
  plugin::copy_text("FERRY-HOST-" + std::to_string(ordinal), info->uid, sizeof info->uid);
  info->openacc_type = openacc_type;
  plugin::copy_text("Ferry host device", info->name, sizeof info->name);
  plugin::copy_text("Ferry", info->vendor, sizeof info->vendor);
  plugin::copy_text(FERRY_VERSION, info->driver, sizeof info->driver);
  plugin::copy_text("x86_64", info->architecture, sizeof info->architecture);
  info->memory_bytes = Memory::capacity();
  info->runs_host_code = 1;
  info->reaches_host_memory = 1;
  info->finishes_at_once = 1;
}

void check_image(int /*ordinal*/, const FerryImageSource* source) { Image::check(*source); }
void open_device(int /*ordinal*/, FerryDevice** device) {
  *device = new FerryDevice{Memory(disturb_seed.load() != 0)};
}
void close_device(FerryDevice* device) { delete device; }

void allocate_staging(FerryDevice* /*device*/, std::size_t bytes, void** memory) {
  *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (*memory == MAP_FAILED) throw Failure(FERRY_OUT_OF_MEMORY, "the system has no more memory");
}

void release_staging(FerryDevice* /*device*/, void* memory, std::size_t bytes) {
  munmap(memory, bytes);
}

void allocate(FerryDevice* device, std::size_t bytes, FerryAddress* address) {
  *address = device->memory.allocate(bytes);
}

void release(FerryDevice* device, FerryAddress address, std::size_t bytes) {
  device->memory.release(address, bytes);
}

void free_memory(FerryDevice* device, std::uint64_t* bytes) {
  *bytes = device->memory.free_bytes();
}

void page_size(FerryDevice* /*device*/, std::size_t* bytes) { *bytes = Memory::page_bytes(); }

void reserve(FerryDevice* /*device*/, std::size_t bytes, FerryAddress* address) {
  *address = Memory::reserve(bytes);
}

void unreserve(FerryDevice* /*device*/, FerryAddress address, std::size_t bytes) {
  munmap(pointer(address), bytes);
}

void back(FerryDevice* device, FerryAddress address, std::size_t bytes) {
  device->memory.back(address, bytes);
}
void unback(FerryDevice* device, FerryAddress address, std::size_t bytes) {
  device->memory.unback(address, bytes);
}

void move_backing(FerryDevice* device, FerryAddress to, FerryAddress from, std::size_t bytes) {
  device->memory.move_backing(to, from, bytes);
}

void load_image(FerryDevice* /*device*/, const FerryImageSource* source, FerryImage** image) {
  *image = new FerryImage(*source);
}

void unload_image(FerryDevice* /*device*/, FerryImage* image) { delete image; }

FerryStatus find_global(FerryDevice* /*device*/, FerryImage* image, const char* name,
                        FerryAddress* address, std::size_t* bytes) {
  const auto symbol = image->find(name);
  if (!symbol) return plugin::report(FERRY_NOT_FOUND, "the image has no such symbol");
  *address = reinterpret_cast<FerryAddress>(symbol->address);
  *bytes = symbol->bytes;
  return FERRY_OK;
}

FerryStatus find_kernel(FerryDevice* device, FerryImage* image, const char* name,
                        FerryKernel** kernel, FerryKernelInfo* /*info*/) {
  FerryAddress address = 0;
  std::size_t bytes = 0;
  const FerryStatus status = find_global(device, image, name, &address, &bytes);
  *kernel = static_cast<FerryKernel*>(pointer(address));
  return status;
}

void create_queue(FerryDevice* device, FerryQueueKind kind, FerryQueue** queue) {
  const std::uint64_t seed = disturb_seed.load();
  const bool delayed = seed != 0 && kind != FERRY_QUEUE_BLOCKING;
  *queue = new FerryQueue{*device, kind, CommandQueue(delayed ? seed + device->queues_made++ : 0)};
}

void destroy_queue(FerryQueue* queue) { delete queue; }

void submit_copy(FerryQueue* queue, void* to, Side to_side, const void* from, Side from_side,
                 std::size_t bytes) {
  queue->submit([=] { queue->device.variables.copy(to, to_side, from, from_side, bytes); });
}

void upload(FerryQueue* queue, FerryAddress to, const void* from, std::size_t bytes) {
  submit_copy(queue, pointer(to), Side::device, from, Side::host, bytes);
}

void download(FerryQueue* queue, void* to, FerryAddress from, std::size_t bytes) {
  submit_copy(queue, to, Side::host, pointer(from), Side::device, bytes);
}

void copy(FerryQueue* queue, FerryAddress to, FerryAddress from, std::size_t bytes) {
  submit_copy(queue, pointer(to), Side::device, pointer(from), Side::device, bytes);
}

void launch(FerryQueue* queue, const FerryLaunch* request) {
  Variables& variables = queue->device.variables;
  // The caller must not go on while its variables hold the device's values.
  const bool swaps = request->host.function != nullptr && variables.any();
  const auto call = [request, swaps, &variables] {
    std::optional<Variables::Swapped> swapped;
    if (swaps) swapped.emplace(variables);
    call_kernel(*request);
  };

  const bool blocking = queue->kind == FERRY_QUEUE_BLOCKING;
  if (blocking && request->host.own_thread == 0) return call();
  if (blocking || swaps) {
    queue->commands.add(std::cref(call));
    const std::shared_ptr<Progress>& progress = queue->commands.progress();
    return progress->wait_for(progress->tail());
  }
  std::vector parameters(request->parameters, request->parameters + request->parameter_count);
  queue->commands.add([own = *request, parameters = std::move(parameters)]() mutable {
    own.parameters = parameters.data();
    call_kernel(own);
  });
}

void wait_queue(FerryQueue* queue) {
  if (queue->kind != FERRY_QUEUE_BLOCKING) queue->commands.wait();
}

FerryStatus query_queue(FerryQueue* queue) {
  return queue->kind == FERRY_QUEUE_BLOCKING || queue->commands.is_idle() ? FERRY_OK
                                                                          : FERRY_NOT_READY;
}

void create_fence(FerryDevice* /*device*/, FerryFence** fence) { *fence = new FerryFence; }
void destroy_fence(FerryDevice* /*device*/, FerryFence* fence) { delete fence; }

void record_fence(FerryFence* fence, FerryQueue* queue) {
  const std::shared_ptr<Progress>& progress = queue->commands.progress();
  *fence = {progress, queue->kind == FERRY_QUEUE_BLOCKING ? 0 : progress->tail()};
}

void await_fence(FerryQueue* queue, FerryFence* fence) {
  if (fence->progress == nullptr || fence->progress->has_reached(fence->position)) return;
  queue->submit([mark = *fence] { mark.progress->wait_for(mark.position); });
}

void wait_fence(FerryFence* fence) {
  if (fence->progress != nullptr) fence->progress->wait_for(fence->position);
}

void create_stamp(FerryDevice* /*device*/, FerryStamp** stamp) { *stamp = new FerryStamp; }

void destroy_stamp(FerryStamp* stamp) { delete stamp; }

void record_stamp(FerryStamp* stamp, FerryQueue* queue) {
  stamp->nanoseconds.store(FerryStamp::not_reached);
  queue->submit([stamp] {
    stamp->nanoseconds.store(
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  });
}

FerryStatus stamp_interval(FerryStamp* first, FerryStamp* second, std::int64_t* nanoseconds) {
  const std::int64_t start = first->nanoseconds.load();
  const std::int64_t end = second->nanoseconds.load();
  *nanoseconds = end - start;
  return start == FerryStamp::not_reached || end == FerryStamp::not_reached ? FERRY_NOT_READY
                                                                            : FERRY_OK;
}

void adopt_variable(FerryDevice* device, void* variable, std::size_t bytes) {
  device->variables.adopt(variable, bytes);
}

void drop_variable(FerryDevice* device, void* variable) { device->variables.drop(variable); }

constexpr FerryPlugin table{
    .version = FERRY_PLUGIN_VERSION,
    .size = sizeof table,
    .last_error = plugin::last_error,
    .initialize = guarded<initialize>,
    .describe_device = guarded<describe_device>,
    .check_image = guarded<check_image>,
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
    .begin_calls = nullptr,
    .end_calls = nullptr,
    .free_memory = guarded<free_memory>,
    .is_pinned = nullptr,
    .adopt_variable = guarded<adopt_variable>,
    .drop_variable = guarded<drop_variable>,
    .native_device = nullptr,
    .native_context = nullptr,
    .native_queue = nullptr,
    .follow_native_queue = nullptr,
    .wait_fence = guarded<wait_fence>,
    .create_stamp = guarded<create_stamp>,
    .destroy_stamp = guarded<destroy_stamp>,
    .record_stamp = guarded<record_stamp>,
    .stamp_interval = guarded<stamp_interval>,
    .page_size = guarded<page_size>,
    .reserve = guarded<reserve>,
    .unreserve = guarded<unreserve>,
    .back = guarded<back>,
    .unback = guarded<unback>,
    .move_backing = guarded<move_backing>,
    .make_current = nullptr,
    .upload_and_wait = nullptr,
    .download_and_wait = nullptr,
    .attach_thread = nullptr,
    .abandon_variables = Variables::abandon,
    .allocate_shared = nullptr,
    .copy_from_peer = nullptr,
};

}  // namespace
}  // namespace ferry::host

const FerryPlugin* ferry_plugin_query(std::uint32_t /*runtime_version*/) {
  return &ferry::host::table;
}
