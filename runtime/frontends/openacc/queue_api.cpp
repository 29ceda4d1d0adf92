// The OpenACC routines for waiting on queues, and for sharing them with CUDA code.
#include <openacc.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <thread>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openacc/call.hpp"
#include "runtime/source/fatal.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.
using acc::Call;

namespace {

using Number = std::optional<int>;

/// The plain host has no queues, whatever number is named.
Number on_devices(Number number) {
  return acc::current_choice().target == acc::Target::devices ? number : Number{};
}

void wait(const EntryPoint& name, Number awaited, int async, Number number) {
  fatal_on_error(name,
                 [&] { Call(acc_construct_runtime_api, async).wait(awaited, on_devices(number)); });
}

bool is_idle(Call& call, Number async, Number number) {
  if (async && acc::queue_for(*async).blocks()) return true;
  const Number chosen = on_devices(number);
  Device* device = chosen ? &call.device(*chosen) : call.device();
  return device == nullptr ||
         device->queues().is_idle(async ? Number(acc::queue_for(*async).number) : Number{});
}

int test(const EntryPoint& name, Number async, Number number) {
  return fatal_on_error(name, [&] {
    Call call(acc_construct_runtime_api);
    return is_idle(call, async, number) ? 1 : 0;
  });
}

/// A device cannot wait for whichever queue ends first, so this asks them in turn, ever more
/// rarely.
int first_idle(Call& call, std::span<const int> queues, Number number) {
  using namespace std::chrono_literals;
  const auto counts = [](int queue) { return queue != acc_async_sync; };
  if (std::ranges::none_of(queues, counts)) return -1;
  for (auto pause = 1us;; pause = std::min(2 * pause, 200us)) {
    const auto found = std::ranges::find_if(
        queues, [&](int queue) { return counts(queue) && is_idle(call, queue, number); });
    if (found != queues.end()) return static_cast<int>(found - queues.begin());
    std::this_thread::sleep_for(pause);
  }
}

int wait_any(const EntryPoint& name, int count, const int* queues, Number number) {
  return fatal_on_error(name, [&] {
    if (count < 0 || (count > 0 && queues == nullptr))
      throw Error("cannot wait for a list of {} queues at {}", count,
                  static_cast<const void*>(queues));
    Call call(acc_construct_runtime_api);
    call.device();
    int index = -1;
    call.between(acc_ev_wait_start, [&] {
      index = first_idle(call, {queues, static_cast<std::size_t>(count)}, number);
    });
    return index;
  });
}

Device* if_cuda(Device* device) {
  return device != nullptr && device->info().openacc_type == acc_device_nvidia ? device : nullptr;
}

/// Asking does not start a device.
void* native_handle(void* (Backend::*handle)() const) {
  if (follows_libgomp() && !acc::thread_has_used_device()) return nullptr;
  const auto [target, number] = acc::current_choice();
  const Device* device =
      target == acc::Target::devices ? if_cuda(platform().open_device(number)) : nullptr;
  return device == nullptr ? nullptr : (device->backend().*handle)();
}

}  // namespace

extern "C" {

int acc_async_test(int queue) noexcept { return test(__func__, queue, {}); }
int acc_async_test_all() noexcept { return test(__func__, {}, {}); }
int acc_async_test_device(int queue, int number) noexcept { return test(__func__, queue, number); }
int acc_async_test_all_device(int number) noexcept { return test(__func__, {}, number); }

void acc_wait(int queue) noexcept { wait(__func__, queue, acc_async_sync, {}); }
void acc_wait_async(int awaited, int queue) noexcept { wait(__func__, awaited, queue, {}); }
void acc_wait_all() noexcept { wait(__func__, {}, acc_async_sync, {}); }
void acc_wait_all_async(int queue) noexcept { wait(__func__, {}, queue, {}); }
void acc_wait_device(int queue, int number) noexcept {
  wait(__func__, queue, acc_async_sync, number);
}
void acc_wait_device_async(int awaited, int queue, int number) noexcept {
  wait(__func__, awaited, queue, number);
}
void acc_wait_all_device(int number) noexcept { wait(__func__, {}, acc_async_sync, number); }
void acc_wait_all_device_async(int queue, int number) noexcept {
  wait(__func__, {}, queue, number);
}
void acc_async_wait(int queue) noexcept { acc_wait(queue); }
void acc_async_wait_all() noexcept { acc_wait_all(); }

int acc_wait_any(int count, int* queues) noexcept { return wait_any(__func__, count, queues, {}); }
int acc_wait_any_device(int count, int* queues, int number) noexcept {
  return wait_any(__func__, count, queues, number);
}

int acc_get_default_async() noexcept { return acc::default_async(); }
void acc_set_default_async(int queue) noexcept {
  fatal_on_error(__func__, [&] { acc::set_default_async(queue); });
}

void* acc_get_current_cuda_device() noexcept {
  return fatal_on_error(__func__, [] { return native_handle(&Backend::native_device); });
}

void* acc_get_current_cuda_context() noexcept {
  return fatal_on_error(__func__, [] { return native_handle(&Backend::native_context); });
}

void* acc_get_cuda_stream(int queue) noexcept {
  return fatal_on_error(__func__, [&]() -> void* {
    Call call(acc_construct_runtime_api, queue);
    // Synchronous work is ordered with CUDA's default stream, whose handle is null.
    Device* device = call.queue().blocks() ? nullptr : if_cuda(call.device());
    if (device == nullptr) return nullptr;
    if (device->rules() == Rules::libgomp && !device->queues().has_queue(call.queue().number))
      return nullptr;
    return device->queues().native_queue(call.queue().number);
  });
}

int acc_set_cuda_stream(int queue, void* stream) noexcept {
  return fatal_on_error(__func__, [&] {
    Call call(acc_construct_runtime_api, queue);
    Device* device = call.queue().blocks() ? nullptr : if_cuda(call.device());
    return device != nullptr && stream != nullptr &&
                   device->queues().set_native_queue(call.queue().number, stream)
               ? 1
               : 0;
  });
}

}  // extern "C"
