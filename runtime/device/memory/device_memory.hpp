// A device's pool of memory together with what frees some up: the timeline, the kept tables and,
// under --oversubscribe, the pager. Guarded by the device's mutex.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "runtime/device/memory/kept_tables.hpp"
#include "runtime/device/memory/pager.hpp"
#include "runtime/device/memory/pin_causes.hpp"
#include "runtime/device/memory/pool.hpp"

namespace ferry {

class DeviceMemory {
 public:
  /// The steps that one request for memory takes, the cheapest first, as it keeps failing. The
  /// caller must have no ticket outstanding.
  class RoomMaker {
   public:
    /// `own` is the queue that the caller has taken, if any.
    explicit RoomMaker(DeviceMemory& memory, const Queue* own = nullptr)
        : memory_(memory), own_(own) {}

    /// True if blocks of these sizes are worth asking for again.
    bool make_room(Lock& lock, std::span<const std::size_t> sizes);
    /// Likewise for memory that the pager has not admitted.
    bool make_resident(Lock& lock, std::span<const Reached> reach);

   private:
    bool reclaim(Lock& lock);
    bool drain(Lock& lock);

    DeviceMemory& memory_;
    const Queue* own_;
    bool reclaimed_ = false;
    bool drained_ = false;
    bool trimmed_ = false;
    std::optional<Pager::Turn> turn_;
  };

  /// `pager` is null unless the device evicts.
  DeviceMemory(const Backend& backend, const Policy& policy, Pool& pool, Timeline& timeline,
               std::unique_ptr<Pager> pager);

  Pool& pool() { return pool_; }
  KeptTables& kept_tables() { return kept_tables_; }
  Pager* pager() { return pager_.get(); }
  PinCauses& pin_causes() { return pin_causes_; }
  [[nodiscard]] bool is_evicted(const Mapping& mapping) const;

  /// All of the device's memory, or the limit that the user set. It needs no lock.
  [[nodiscard]] std::uint64_t capacity() const;
  /// How much of that new data could get, if the plugin has `unreserved_bytes` left.
  [[nodiscard]] std::uint64_t free_bytes(std::uint64_t unreserved_bytes) const;

  /// A block that belongs to no construct, and is never evicted. Null if there is no room.
  Block* allocate_fixed(Lock& lock, std::size_t bytes);
  void release_fixed(Block& block);

  /// Keeps other users of the device, such as cuBLAS, from being starved by memory that lies idle.
  void give_back_surplus(Lock& lock) {
    if (pool_.arena().zone().idle_bytes() > most_idle_bytes_) trim(lock, most_idle_bytes_);
  }
  /// The caller must have no ticket outstanding.
  void trim(Lock& lock, std::size_t keep_bytes);

 private:
  const Backend& backend_;
  const Policy& policy_;
  Pool& pool_;
  Timeline& timeline_;
  KeptTables kept_tables_;
  std::unique_ptr<Pager> pager_;
  const std::size_t most_idle_bytes_;
  PinCauses pin_causes_;
};

}  // namespace ferry
