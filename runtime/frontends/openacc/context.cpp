#include "runtime/frontends/openacc/context.hpp"

#include <atomic>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/frontends/common/runtime.hpp"

namespace ferry::acc {
namespace {

struct alignas(8) Choice {
  bool made = false;
  Target target = Target::devices;
  int number = 0;
};

thread_local Choice thread_choice;
// MPI programs choose a device once, on the main thread, and expect their workers to use it.
constinit std::atomic<Choice> latest_choice;
thread_local bool in_region = false;

Choice current() {
  if (thread_choice.made) return thread_choice;
  if (const Choice latest = latest_choice.load(); latest.made) return latest;
  const Settings& settings = platform().settings();
  const auto type = static_cast<acc_device_t>(settings.openacc_type.value_or(acc_device_default));
  return {true, required_target(type), static_cast<int>(settings.openacc_number)};
}

std::string name_of(acc_device_t type) {
  switch (type) {
    case acc_device_ferry_host:
      return "ferry_host";
    case acc_device_nvidia:
      return "nvidia";
    case acc_device_radeon:
      return "radeon";
    default:
      return std::to_string(type);
  }
}

}  // namespace

std::optional<Target> target_of(acc_device_t type) {
  if (type == acc_device_host) return Target::plain_host;
  if (type == acc_device_default && platform().settings().openacc_type == acc_device_host) {
    return Target::plain_host;
  }
  if (type == acc_device_default || type == acc_device_not_host) return Target::devices;
  if (type != acc_device_none && type == platform().info(0).openacc_type) return Target::devices;
  return {};
}

Target required_target(acc_device_t type) {
  if (const auto target = target_of(type)) return *target;
  throw Error(
      "a device of type {} was asked for, but the program runs on '{}' devices; see `ferry info`",
      name_of(type), platform().plugin().name);
}

Target current_target() { return current().target; }
int current_number() { return current().number; }

void make_current(Target target, int number) {
  // Opening it now reports a missing one here, and gives CUDA code that follows its context.
  if (target == Target::devices) device(number);
  thread_choice = {true, target, number};
  latest_choice.store(thread_choice);
}

Device* current_device() {
  const Choice choice = current();
  return choice.target == Target::plain_host ? nullptr : &device(choice.number);
}

QueueChoice queue_for(int async) {
  if (async == acc_async_sync) return QueueChoice::after_queued();
  if (async < acc_async_sync) {
    throw Error("{} is not a queue: use a number from 0, acc_async_noval or acc_async_sync", async);
  }
  return QueueChoice::numbered(async);
}

void wait(std::optional<int> awaited, int async) {
  const QueueChoice queue = queue_for(async);
  if (awaited && queue_for(*awaited).blocks()) return;
  Device* device = current_device();
  if (device == nullptr) return;
  if (queue.blocks()) {
    device->wait(awaited);
  } else {
    device->order(queue.number, awaited);
  }
}

void run_region(void (*kernel)(void*), void* kernel_data, std::uint64_t /*context*/) {
  const bool was_in_region = std::exchange(in_region, true);
  kernel(kernel_data);
  in_region = was_in_region;
}

bool is_in_region() { return in_region; }

}  // namespace ferry::acc
