// OpenACC's view of the runtime: each thread's current device, and async arguments.
#pragma once

#include <openacc.h>

#include <cstdint>
#include <optional>

#include "runtime/device/device.hpp"

namespace ferry::acc {

/// Whether `type` means the plain host or the runtime's devices; nothing if it means neither.
enum class Target : std::uint8_t { plain_host, devices };
std::optional<Target> target_of(acc_device_t type);
/// Throws where `target_of` gives nothing.
Target required_target(acc_device_t type);

struct Choice {
  Target target = Target::devices;
  int number = 0;
};
Choice current_choice();
/// For this thread, and for threads that have chosen nothing themselves.
void make_current(Choice choice);
void make_current_on_this_thread(Choice choice);

/// Throws if `async` is neither a queue number nor one of the special values.
QueueChoice queue_for(int async);
/// The queue that acc_async_noval stands for on this thread.
int default_async();
void set_default_async(int async);

/// A FerryHostCall wrapper, which lets acc_on_device know that it is in a region.
void run_region(void (*kernel)(void*), void* kernel_data, std::uint64_t context);
bool is_in_region();

}  // namespace ferry::acc
