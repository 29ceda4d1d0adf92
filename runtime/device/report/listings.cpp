#include "runtime/device/report/listings.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "runtime/device/report/refusal_message.hpp"

namespace ferry {
namespace {

Lock lock_within_a_second(DeviceMutex& mutex) {
  Lock lock(mutex, std::defer_lock);
  for (int attempt = 0; attempt < 1000 && !lock.try_lock(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return lock;
}

constexpr const char* locked_out = "another thread holds the device's lock";

}  // namespace

Listings::Lines Listings::mappings() {
  std::vector<Mapping> mappings;
  std::set<HostAddress> evicted;
  {
    const Lock lock = lock_within_a_second(mutex_);
    if (!lock) return {locked_out};
    environment_.table().for_each([&](const Mapping& mapping) {
      mappings.push_back(mapping);
      if (memory_.is_evicted(mapping)) evicted.insert(mapping.host.begin);
    });
  }
  std::ranges::sort(mappings, {}, [](const Mapping& mapping) { return mapping.host.begin; });
  const VariableNames names;
  std::vector lines{text("{} mapping{}", mappings.size(), mappings.size() == 1 ? "" : "s")};
  for (const Mapping& mapping : mappings) {
    lines.push_back(
        text("  {}; device {:#x}, structured {}, dynamic {}{}", describe(mapping, names),
             bits(mapping.device), mapping.references.structured(), mapping.references.dynamic(),
             mapping.attachments == 0 ? "" : text(", attached pointers {}", mapping.attachments)) +
        (evicted.contains(mapping.host.begin) ? ", evicted" : "") +
        (mapping.standing == Standing::pinned ? ", pinned" : "") +
        (mapping.read_only ? ", read-only" : ""));
  }
  return lines;
}

Listings::Lines Listings::pending_work() {
  const Backend::Batch batch(backend_);
  Lock lock = lock_within_a_second(mutex_);
  if (!lock) return {locked_out};
  timeline_.poll(lock, Timeline::Among::numbered);
  const std::vector<PendingWork> pending = timeline_.pending();
  lock.unlock();
  return describe(pending);
}

Listings::Lines Listings::suspects(const std::vector<HostAddress>& running) {
  Lock lock = lock_within_a_second(mutex_);
  if (!lock) return {};
  const std::vector<PendingWork> pending = timeline_.pending();
  lock.unlock();
  return describe_suspects(pending, running);
}

Listings::Lines Listings::statistics() {
  const Lock lock = lock_within_a_second(mutex_);
  if (!lock) return {locked_out};
  const Arena& arena = memory_.pool().arena();
  Pool& pool = memory_.pool();
  std::vector lines{
      text("pool: {} in use, {} at the peak, {} waiting for queued work, {} reserved in {} "
           "slabs, {} of that in gaps; {} for staging",
           size_text(arena.zone().used_bytes() - arena.deferred_bytes()),
           size_text(arena.zone().peak_used_bytes()), size_text(arena.deferred_bytes()),
           size_text(pool.reserved_bytes()), arena.zone().slabs().size(),
           size_text(pool.fragmented_bytes()), size_text(stager_.reserved_bytes())),
      text("so far: {} launches, {} to the device, {} to the host", totals_.launches,
           size_text(totals_.bytes_to_device), size_text(totals_.bytes_to_host))};
  if (const Pager* pager = memory_.pager()) {
    lines.push_back(text("resident: {} of {}, {} at the peak; {} of host memory for evicted data",
                         size_text(pager->resident_bytes()), size_text(pool.limit()),
                         size_text(pager->peak_resident_bytes()), size_text(pager->spill_bytes())));
    lines.push_back(eviction_text(totals_));
  }
  return lines;
}

Listings::Lines Listings::leftovers() {
  std::vector<Mapping> mappings;
  Lock lock = lock_within_a_second(mutex_);
  if (!lock) return {};
  environment_.table().for_each([&](const Mapping& mapping) {
    if (mapping.owner != Owner::image) mappings.push_back(mapping);
  });
  const auto [allocations, allocated_bytes] = user_memory_.use(lock);
  lock.unlock();

  constexpr std::size_t most_listed = 20;
  std::ranges::sort(mappings, std::greater(),
                    [](const Mapping& mapping) { return mapping.host.size; });
  const VariableNames names;
  std::vector<std::string> lines;
  for (const Mapping& mapping : std::span(mappings).first(std::min(most_listed, mappings.size()))) {
    lines.push_back(text("leak: {}, was never unmapped{}", describe(mapping, names),
                         mapping.named_by_kernel && !mapping.read_only
                             ? "; it is dirty, and what kernels wrote there is discarded"
                             : ""));
  }
  if (mappings.size() > most_listed)
    lines.push_back(text("leak: {} smaller mappings too", mappings.size() - most_listed));
  if (allocations > 0)
    lines.push_back(
        text("leak: {} of the program's own device memory, in {} allocation{}, were never freed",
             size_text(allocated_bytes), allocations, allocations == 1 ? "" : "s"));
  return lines;
}

}  // namespace ferry
