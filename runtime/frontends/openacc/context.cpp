#include "runtime/frontends/openacc/context.hpp"

#include <atomic>
#include <utility>

#include "runtime/base/error.hpp"
#include "runtime/base/signal_stack.hpp"
#include "runtime/frontends/common/runtime.hpp"

namespace ferry::acc {
namespace {

struct alignas(8) StoredChoice {
  bool made = false;
  Target target = Target::devices;
  int number = 0;
};

thread_local StoredChoice thread_choice;
// MPI programs choose a device once, on the main thread, and expect their workers to use it.
constinit std::atomic<StoredChoice> latest_choice;
thread_local bool in_region = false;
thread_local int default_queue = acc_async_noval;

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
  // A program may have no region, and use OpenACC only to manage data for its CUDA code.
  if (type == acc_device_nvidia) platform().ask_for_gpu();
  if (const auto target = target_of(type)) return *target;
  throw Error(
      "a device of type {} was asked for, but the program runs on '{}' devices; see `ferry info`",
      name_of(type), platform().plugin().name);
}

Choice current_choice() {
  const StoredChoice stored = thread_choice.made ? thread_choice : latest_choice.load();
  if (stored.made) return {stored.target, stored.number};
  const Settings& settings = platform().settings();
  const auto type = static_cast<acc_device_t>(settings.openacc_type.value_or(acc_device_default));
  return {required_target(type), static_cast<int>(settings.openacc_number)};
}

void make_current_on_this_thread(Choice choice) {
  thread_choice = {true, choice.target, choice.number};
}

void make_current(Choice choice) {
  make_current_on_this_thread(choice);
  latest_choice.store(thread_choice);
}

QueueChoice queue_for(int async) {
  if (async == acc_async_noval) async = default_queue;
  if (async == acc_async_default) async = acc_async_noval;
  if (async == acc_async_sync) return QueueChoice::after_queued();
  if (async < acc_async_sync) {
    throw Error("{} is not a queue: use a number from 0, acc_async_noval or acc_async_sync", async);
  }
  return QueueChoice::numbered(async);
}

int default_async() { return default_queue == acc_async_noval ? acc_async_default : default_queue; }

void set_default_async(int async) {
  const QueueChoice queue = queue_for(async);
  default_queue = queue.blocks() ? acc_async_sync : queue.number;
}

void run_region(void (*kernel)(void*), void* kernel_data, std::uint64_t /*context*/) {
  ensure_signal_stack();
  const bool was_in_region = std::exchange(in_region, true);
  kernel(kernel_data);
  in_region = was_in_region;
}

bool is_in_region() { return in_region; }

}  // namespace ferry::acc
