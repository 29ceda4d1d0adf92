#include "runtime/frontends/openmp/context.hpp"

#include <atomic>

#include "runtime/base/signal_stack.hpp"
#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

namespace ferry::omp {
namespace {

// A thread-local flag would be wrong in a region's worker threads. They do inherit the default
// device, so a region sets that to this plus its device's number.
constexpr int region_mark = 0x7f000000;

std::atomic<bool> shared_memory_required;
std::atomic<bool> has_run_regions;

int visible_default(int stored) {
  if (stored >= region_mark) return stored - region_mark;
  // libgomp 13 and later start with that if offloading is mandatory and they know no device.
  return stored == invalid_device ? 0 : stored;
}

}  // namespace

int device_count() { return platform().settings().openmp_disabled ? 0 : platform().device_count(); }

bool is_initial(int number) {
  return resolved(number) == initial_device_alias || resolved(number) == device_count();
}

bool is_device(int number) { return resolved(number) >= 0 && resolved(number) < device_count(); }

Device& device_at(int number) { return device(resolved(number)); }

int default_device() { return visible_default(host_default_device()); }

bool shares_memory() { return shared_memory_required.load(); }
void require_shared_memory() { shared_memory_required.store(true); }
int resolved(int number) { return number == default_device_alias ? default_device() : number; }

Device* device_for_construct(std::optional<int> number, Touches touches) {
  if (device_count() == 0) return nullptr;
  const int stored = host_default_device();
  // A construct inside a region stays where it is.
  if (stored >= region_mark) return nullptr;
  const int chosen = resolved(number.value_or(visible_default(stored)));
  if (!is_device(chosen) && (follows_libgomp() || is_initial(chosen))) return nullptr;
  return &device(chosen, touches);
}

std::optional<int> enclosing_device() {
  const int stored = host_default_device();
  if (stored < region_mark) return {};
  return stored - region_mark;
}

bool is_in_region() {
  return has_run_regions.load(std::memory_order_relaxed) && enclosing_device();
}

void run_region(void (*kernel)(void*), void* kernel_data, std::uint64_t number) {
  ensure_signal_stack();
  const int outside = host_default_device();
  has_run_regions.store(true, std::memory_order_relaxed);
  set_host_default_device(region_mark + static_cast<int>(number));
  kernel(kernel_data);
  set_host_default_device(outside);
}

}  // namespace ferry::omp
