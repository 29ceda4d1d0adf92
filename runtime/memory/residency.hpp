// Which slabs have device memory behind their addresses, and which should give it up next. Pure
// bookkeeping, guarded by the device's mutex.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "mapping/mapping.hpp"
#include "runtime/memory/launch_log.hpp"

namespace ferry {

/// What is evicted as one: a large block, or a page of small ones.
struct Slab {
  enum class State : std::uint8_t { evicted, moving, resident };

  SlabId id = 0;
  /// Empty while the number is spare.
  DeviceRange range{};
  State state = State::evicted;
  /// The device's copy may be newer than the spill.
  bool dirty = false;
  /// Private host memory. It is kept while the slab is resident, for the next eviction.
  Block* spill = nullptr;
  bool spill_has_data = false;

  /// Room is being made for it, so it is no victim.
  bool claimed = false;
  /// It is to be evicted once its work is done, and admits no more kernels.
  bool doomed = false;
  /// The program has said that it needs it soon.
  bool touched = false;
  /// Threads that are copying to or from the spill.
  std::uint32_t copiers = 0;
  /// By standing: how many mappings in it have that. The ordinary ones are not counted.
  std::array<std::uint32_t, 4> standings{};

  std::uint64_t last_use = 0;
  /// The newest work of each queue that uses it.
  std::vector<Ticket> uses{};
  /// The number of the fetch that filled it.
  std::uint64_t fetch = 0;
  /// Scratch for ranking: how many launches until it is expected; 0 if it is not.
  std::size_t expected_in = 0;

  [[nodiscard]] Standing standing() const;
  void use(Ticket ticket);
};

class Residency {
 public:
  Slab& add(DeviceRange range);
  /// It must be evicted.
  void remove(Slab& slab);
  Slab& operator[](SlabId id) { return slabs_[id]; }
  /// Null if the address is not in a slab.
  Slab* at(DeviceAddress address);

  void set_state(Slab& slab, Slab::State state);
  [[nodiscard]] const std::vector<Slab*>& resident() const { return resident_; }
  [[nodiscard]] bool all_resident() const { return resident_.size() == by_end_.size(); }

  /// A new value for `Slab::last_use`.
  std::uint64_t tick() { return ++clock_; }
  LaunchLog& launches() { return launches_; }

  enum class Activity : std::uint8_t {
    empty,
    quiet,
    /// The latest kernel may still be using it. Waiting for that would end all overlap.
    running,
  };
  /// Hands out the resident slabs that are neither pinned nor claimed, the best victim first.
  class Victims {
   public:
    /// Null once there are no more.
    Slab* next();

   private:
    friend class Residency;
    struct Ranked {
      std::array<std::uint64_t, 3> rank;
      Slab* slab;
    };
    std::vector<Ranked> heap_;
  };
  Victims victims(const std::function<Activity(const Slab&)>& activity_of);

 private:
  void note_expectations();

  std::deque<Slab> slabs_;
  std::vector<SlabId> spare_;
  std::map<DeviceAddress, Slab*> by_end_;
  std::vector<Slab*> resident_;
  /// By slab: its index in `resident_`.
  std::vector<std::size_t> places_;
  std::uint64_t clock_ = 0;
  LaunchLog launches_;
};

}  // namespace ferry
