// The plugin at CLOCKED_INNER with a made-up clock, so that tests of what Ferry does with a
// device's times need not measure any. A kernel takes 10 microseconds, and all else none. With
// CLOCKED_BEST_GRID, it takes 10 more for each factor of two that its blocks are away from that.
#include <dlfcn.h>
#include <ferry/plugin.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>

namespace {

FerryPlugin inner{};

/// In nanoseconds. It is never destroyed, since Ferry reads stamps at exit.
struct Clock {
  std::mutex mutex;
  std::map<FerryQueue*, std::int64_t> queues;
  std::map<FerryStamp*, std::int64_t> stamps;
};

Clock& made_up_clock() {
  static Clock& clock = *new Clock;
  return clock;
}

std::int64_t cost_of(const FerryLaunch& launch) {
  const char* best = std::getenv("CLOCKED_BEST_GRID");
  const double off = best != nullptr ? std::log2(launch.grid[0] / std::strtod(best, nullptr)) : 0;
  return std::llround(10'000 * (1 + std::abs(off)));
}

FerryStatus launch(FerryQueue* queue, const FerryLaunch* wanted) {
  Clock& clock = made_up_clock();
  const std::scoped_lock lock(clock.mutex);
  clock.queues[queue] += cost_of(*wanted);
  return inner.launch(queue, wanted);
}

FerryStatus record_stamp(FerryStamp* stamp, FerryQueue* queue) {
  Clock& clock = made_up_clock();
  const std::scoped_lock lock(clock.mutex);
  clock.stamps[stamp] = clock.queues[queue];
  return inner.record_stamp(stamp, queue);
}

/// The device still decides whether they have been reached.
FerryStatus stamp_interval(FerryStamp* first, FerryStamp* second, std::int64_t* nanoseconds) {
  const FerryStatus status = inner.stamp_interval(first, second, nanoseconds);
  Clock& clock = made_up_clock();
  const std::scoped_lock lock(clock.mutex);
  if (status == FERRY_OK) *nanoseconds = clock.stamps.at(second) - clock.stamps.at(first);
  return status;
}

}  // namespace

const FerryPlugin* ferry_plugin_query(std::uint32_t runtime_version) {
  const char* path = std::getenv("CLOCKED_INNER");
  if (path == nullptr) return nullptr;
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the test names the library.
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const auto query =
      reinterpret_cast<decltype(&ferry_plugin_query)>(dlsym(library, "ferry_plugin_query"));
  inner = *query(runtime_version);
  static FerryPlugin table;
  table = inner;
  table.launch = launch;
  table.record_stamp = record_stamp;
  table.stamp_interval = stamp_interval;
  return &table;
}
