// Moves slabs between a device and private host memory, under --oversubscribe. Their addresses
// never change. Guarded by the device's mutex, which it releases around plugin calls and waits.
//
// Until memory first runs short it keeps almost no records, so a program that fits pays nothing.
#pragma once

#include <span>

#include "runtime/device/memory/pool.hpp"
#include "runtime/device/queues/milestones.hpp"
#include "runtime/memory/residency.hpp"

namespace ferry {

class Pager {
 public:
  /// One thread at a time adds, removes, evicts or fetches slabs. It waits for other threads' work,
  /// so a thread with a ticket outstanding must not wait for its turn.
  class Turn {
   public:
    Turn(Pager& pager, Lock& lock);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Pager& pager_;
  };

  /// Keeps an evicted slab where it is while its spill is read or written.
  class SpillAccess {
   public:
    SpillAccess(Pager& pager, Slab& slab) : pager_(pager), slab_(slab) { ++slab.copiers; }
    SpillAccess(const SpillAccess&) = delete;
    SpillAccess& operator=(const SpillAccess&) = delete;
    ~SpillAccess() {
      if (--slab_.copiers == 0) pager_.changed_.notify_all();
    }
    [[nodiscard]] void* at(DeviceAddress address) const {
      return to_pointer(slab_.spill->address + (address - slab_.range.begin));
    }

   private:
    Pager& pager_;
    Slab& slab_;
  };

  Pager(const Backend& backend, Pool& memory, Timeline& timeline, Milestones& milestones,
        Totals& totals, Eviction eviction);
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;
  /// The device's queues must have finished.
  ~Pager();

  // Kernels and copies: pager.cpp.
  /// If not, all slabs are resident, and work need not say which it uses.
  [[nodiscard]] bool is_tracking() const { return tracking_; }
  bool admits(std::span<const Reached> reach);
  /// For what it has just admitted. Returns the fetch that the work must await.
  std::uint64_t use(std::span<const Reached> reach, Ticket work);
  /// Null if the copy is to go to the device; then `fetch` is raised to the one that it must await.
  /// Else the slab is evicted, and has a spill.
  Slab* route_copy(Lock& lock, DeviceAddress address, bool writes, Ticket work,
                   std::uint64_t& fetch);
  /// Holds the queue's later work back until that fetch has arrived.
  void await(Lock& lock, Queue& queue, std::uint64_t fetch);
  /// Nothing will read the block again.
  void discard(const Block& block);
  void change_standing(SlabId id, Standing from, Standing to);
  void touch(SlabId id);

  struct Demand {
    std::uint64_t reached_bytes = 0;
    /// In other slabs.
    std::uint64_t pinned_bytes = 0;
  };
  Demand demand(std::span<const Reached> reach);
  [[nodiscard]] std::uint64_t resident_bytes() const { return backed_bytes_; }
  [[nodiscard]] std::uint64_t peak_resident_bytes() const { return peak_backed_bytes_; }
  [[nodiscard]] std::uint64_t spill_bytes() const { return spill_.reserved_bytes(); }
  [[nodiscard]] bool is_resident(SlabId id) {
    return residency_[id].state == Slab::State::resident;
  }
  std::optional<SlabId> slab_at(DeviceAddress address) {
    const Slab* slab = residency_.at(address);
    return slab == nullptr ? std::nullopt : std::optional(slab->id);
  }
  [[nodiscard]] bool has_room(std::uint64_t bytes) const { return backed_bytes_ + bytes <= limit_; }

  // For the thread that has the turn: pager_moves.cpp.
  /// It gets memory only if that evicts nothing. Null if there are no addresses to be had.
  const Slab* add_slab(Lock& lock, std::size_t bytes);
  void remove_slab(Lock& lock, DeviceRange range);
  /// False if they do not all fit at once.
  bool make_resident(Lock& lock, std::span<const Reached> reach);
  void wait_for_fetches(Lock& lock);

  // For any thread. They do what they can without waiting for kernels or for the turn.
  void prefetch(Lock& lock, std::span<const SlabId> slabs);
  void prefetch_expected(Lock& lock);

 private:
  enum class Patience : std::uint8_t { none, waits };

  void begin_tracking();
  void consider_end_of_tracking();
  void add_spill(Lock& lock, Slab& slab);
  void poll_fetches(Lock& lock);
  void open_streams(Lock& lock);

  bool fetch_all(Lock& lock, std::vector<Slab*> slabs, Patience patience);
  [[nodiscard]] std::optional<Ticket> unfinished_use(const Slab& slab) const;
  bool prepare_eviction(Lock& lock, Slab& victim, Patience patience);
  /// If `heir` has the same size it gets the memory, and the result is true.
  bool evict(Lock& lock, Slab& victim, Slab& heir);
  bool back(Lock& lock, Slab& slab);
  void unback(Lock& lock, Slab& slab);
  void discard_backing(Lock& lock, const Slab& slab);
  void fill(Lock& lock, Slab& slab);
  void set_state(Slab& slab, Slab::State state);

  const Backend& backend_;
  Zone& zone_;
  Timeline& timeline_;
  Totals& totals_;
  const std::uint64_t limit_;
  const Eviction eviction_;
  Pool spill_;
  Milestones& milestones_;
  Residency residency_;
  std::uint64_t backed_bytes_ = 0;
  std::uint64_t peak_backed_bytes_ = 0;

  bool tracking_ = false;
  std::uint32_t launches_that_fit_ = 0;
  /// Work that may use any slab.
  std::vector<Ticket> untracked_;
  Ticket latest_kernel_;

  bool turn_is_taken_ = false;
  /// The turn was given back, a slab has stopped moving, or its last copier has left.
  Condition changed_;

  /// One for each direction, so that they overlap with each other and with kernels.
  Stream outgoing_{backend_};
  Stream incoming_{backend_};
  std::uint64_t fetches_started_ = 0;
  std::uint64_t fetches_arrived_ = 0;
};

}  // namespace ferry
