// Listings of a device's state, for dumps and errors.
#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime/device/device.hpp"
#include "runtime/device/refusal_message.hpp"

namespace ferry {
namespace {

/// Under a debugger, the thread that holds the mutex may be stopped.
Lock lock_within_a_second(std::mutex& mutex) {
  Lock lock(mutex, std::defer_lock);
  for (int attempt = 0; attempt < 1000 && !lock.try_lock(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return lock;
}

constexpr const char* locked_out = "another thread holds the device's lock";

}  // namespace

std::vector<std::string> Device::describe_mappings() {
  std::vector<Mapping> mappings;
  {
    const Lock lock = lock_within_a_second(state_.mutex);
    if (!lock) return {locked_out};
    state_.table.for_each([&](const Mapping& mapping) { mappings.push_back(mapping); });
  }
  std::ranges::sort(mappings, {}, [](const Mapping& mapping) { return mapping.host.begin; });
  const VariableNames names;
  std::vector lines{text("{} mapping{}", mappings.size(), mappings.size() == 1 ? "" : "s")};
  for (const Mapping& mapping : mappings) {
    lines.push_back(
        text("  {}; device {:#x}, structured {}, dynamic {}{}", describe(mapping, names),
             bits(mapping.device), mapping.references.structured(), mapping.references.dynamic(),
             mapping.attachments == 0 ? "" : text(", attached pointers {}", mapping.attachments)));
  }
  return lines;
}

std::vector<std::string> Device::describe_pending_work() {
  const Backend::Batch batch(backend_);
  Lock lock = lock_within_a_second(state_.mutex);
  if (!lock) return {locked_out};
  state_.timeline.poll(lock, Timeline::Among::numbered);
  const std::vector<PendingWork> pending = state_.timeline.pending();
  lock.unlock();
  return describe(pending);
}

std::vector<std::string> Device::describe_suspects(const std::vector<HostAddress>& running) {
  Lock lock = lock_within_a_second(state_.mutex);
  if (!lock) return {};
  const std::vector<PendingWork> pending = state_.timeline.pending();
  lock.unlock();
  return ferry::describe_suspects(pending, running);
}

std::vector<std::string> Device::describe_statistics() {
  const Lock lock = lock_within_a_second(state_.mutex);
  if (!lock) return {locked_out};
  const Arena& arena = state_.memory.arena();
  const auto [launches, to_device, to_host, allocations] = state_.totals;
  return {text("pool: {} in use, {} at the peak, {} waiting for queued work, {} reserved in {} "
               "slabs; {} for staging",
               size_text(arena.zone().used_bytes() - arena.deferred_bytes()),
               size_text(arena.zone().peak_used_bytes()), size_text(arena.deferred_bytes()),
               size_text(state_.memory.reserved_bytes()), arena.zone().slabs().size(),
               size_text(state_.staging.reserved_bytes())),
          text("so far: {} launches, {} to the device, {} to the host", launches,
               size_text(to_device), size_text(to_host))};
}

}  // namespace ferry
