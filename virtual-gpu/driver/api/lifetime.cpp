// The driver's start and end, and the gate that every other function passes.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "virtual-gpu/driver/call.hpp"
#include "virtual-gpu/driver/call_counts.hpp"

namespace virtual_gpu::driver {
namespace {

struct Process {
  std::mutex mutex;
  CallCounts counts;
  Driver* driver = nullptr;
  bool has_shut_down = false;
};

Process& process() {
  static auto* const instance = new Process;
  return *instance;
}

/// As with NVIDIA's driver, a child cannot use what its parent started. Nor can it take the lock.
std::atomic<bool> is_forked_child = false;

/// NVIDIA's driver also ends in an exit handler that cuInit registers.
void shut_down() {
  if (is_forked_child) return;
  const Lock lock(process().mutex);
  process().has_shut_down = true;
  process().driver->scheduler.stop();
}

[[gnu::destructor]] void write_call_counts() {
  // Not under the lock, which a thread that exits from a signal handler may hold.
  const Driver* driver = process().driver;
  if (is_forked_child || driver == nullptr || driver->settings.calls_file.empty()) return;
  const Lock lock(process().mutex);
  process().counts.write(driver->settings.calls_file);
}

/// It takes the dynamic loader's lock, which must not come after the driver's.
ferry::GpuWatcher* find_watcher() {
  const auto connect =
      reinterpret_cast<decltype(&ferry_gpu_watcher)>(dlsym(RTLD_DEFAULT, "ferry_gpu_watcher"));
  return connect == nullptr ? nullptr : connect(FERRY_VERSION);
}

void start(unsigned flags, ferry::GpuWatcher* watcher) {
  require(flags == 0, "the flags must be 0");
  if (process().driver != nullptr) return;
  Settings settings = read_settings();
  if (settings.init_error != 0) throw Failure{static_cast<CUresult>(settings.init_error)};
  if (settings.devices == 0) throw Failure{CUDA_ERROR_NO_DEVICE};
  process().driver = new Driver(process().mutex, std::move(settings));
  process().driver->watcher = watcher;
  pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  static_cast<void>(std::atexit(shut_down));
}

CUresult fail(const char* function, const Failure& failure) {
  const Driver* driver = process().driver;
  if (failure.breaks_rule && driver != nullptr && driver->settings.is_strict) {
    static_cast<void>(
        std::fprintf(stderr, "virtual GPU: in %s: %s\n", function, failure.detail.c_str()));
    std::_Exit(70);
  }
  return remember(failure);
}

template <class Body>
CUresult guarded(const char* function, Body body) {
  if (is_forked_child) return remember({CUDA_ERROR_NOT_INITIALIZED});
  Lock lock(process().mutex);
  CallCounts::Count& count = process().counts.add(function);
  Failure failure{CUDA_SUCCESS};
  try {
    if (process().has_shut_down) throw Failure{CUDA_ERROR_DEINITIALIZED};
    body(lock);
    return CUDA_SUCCESS;
  } catch (Failure& thrown) {
    failure = std::move(thrown);
  } catch (const std::bad_alloc&) {
    failure = {CUDA_ERROR_OUT_OF_MEMORY, "the host's memory ran out"};
  } catch (const std::exception& error) {
    failure = {CUDA_ERROR_NOT_SUPPORTED, error.what()};
  }
  if (!lock.owns_lock()) lock.lock();
  if (failure.code != CUDA_ERROR_NOT_READY) ++count.failures;
  return fail(function, failure);
}

}  // namespace

CUresult call(const char* function, const std::function<void(const Call&)>& body) {
  return guarded(function, [&](Lock& lock) {
    if (process().driver == nullptr) throw Failure{CUDA_ERROR_NOT_INITIALIZED};
    // libgomp asks in order to find out whether it is in a callback, so no rule is broken.
    if (Scheduler::is_in_callback()) {
      throw Failure{CUDA_ERROR_NOT_PERMITTED, "a stream's callback must not use the driver"};
    }
    body(Call(*process().driver, lock));
  });
}

extern "C" CUresult cuInit(unsigned flags) {
  ferry::GpuWatcher* watcher = find_watcher();
  return guarded(__func__, [&](Lock&) { start(flags, watcher); });
}

/// For the benchmarks. It is no function of NVIDIA's driver.
extern "C" long ferry_virtual_call_count() {
  if (is_forked_child) return 0;
  const Lock lock(process().mutex);
  return static_cast<long>(process().counts.total());
}

}  // namespace virtual_gpu::driver
