// Which slabs have device memory behind their addresses, and which should give it up next. Pure
// bookkeeping, guarded by the device's mutex.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <set>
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
  /// If not, and it is resident, it holds a block.
  bool may_be_empty = false;
  /// Threads that are copying to or from the spill.
  std::uint32_t copiers = 0;
  /// By standing: how many mappings in it have that. The ordinary ones are not counted.
  std::array<std::uint32_t, 4> standings{};

  std::uint64_t last_use = 0;
  /// The newest work of each queue that uses it.
  std::vector<Ticket> uses{};
  /// The number of the fetch that filled it.
  std::uint64_t fetch = 0;

  [[nodiscard]] Standing standing() const;
  void use(Ticket ticket);
};

class Residency {
  /// Resident slabs of one standing, clean or dirty, by their last use.
  using Shelf = std::set<std::pair<std::uint64_t, SlabId>>;

 public:
  Slab& add(DeviceRange range);
  /// It must be evicted.
  void remove(Slab& slab);
  Slab& operator[](SlabId id) { return slabs_[id]; }
  /// Null if the address is not in a slab.
  Slab* at(DeviceAddress address);

  void set_state(Slab& slab, Slab::State state);
  /// Call it whenever the slab's standing, `dirty`, `touched` or `last_use` changes.
  void note_change(const Slab& slab);
  /// Call it when the slab has lost its last block.
  void note_empty(SlabId id);
  [[nodiscard]] std::uint64_t resident_pinned_bytes() const { return pinned_bytes_; }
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
  using ActivityOf = std::function<Activity(const Slab&)>;
  /// Hands out all the resident slabs that are neither pinned nor claimed. It ranks only those that
  /// may be best: the empty ones, those used first and last, and a few others in rotation. So the
  /// cost of a victim does not grow with their number. Only the newest may be used.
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
    /// The part of a shelf that has not been looked at.
    struct Rest {
      Shelf::const_iterator begin;
      Shelf::const_iterator end;
    };

    Victims(Residency& residency, ActivityOf activity_of);
    bool consider(Slab& slab);
    void consider_an_empty_one();
    void consider_ends();

    Residency* residency_;
    ActivityOf activity_of_;
    std::vector<Ranked> heap_;
    std::array<Rest, 6> rests_;
    SlabId next_empty_ = 0;
  };
  Victims victims(ActivityOf activity_of);

 private:
  struct Place {
    /// In `resident_`.
    std::size_t index = 0;
    Shelf* shelf = nullptr;
    Shelf::const_iterator on_shelf{};
    bool is_changed = false;
    std::uint64_t pinned_bytes = 0;
    /// The last search for victims that looked at it.
    std::uint64_t search = 0;
  };

  void shelve_changed();

  std::deque<Slab> slabs_;
  std::vector<SlabId> spare_;
  std::map<DeviceAddress, Slab*> by_end_;
  std::vector<Slab*> resident_;
  /// By slab.
  std::vector<Place> places_;
  /// Two for each standing but the pinned. They catch up only when victims are needed, so a program
  /// that fits does not pay for them.
  std::array<Shelf, 6> shelves_;
  std::vector<SlabId> changed_;
  std::set<SlabId> maybe_empty_;
  std::uint64_t pinned_bytes_ = 0;
  std::uint64_t searches_ = 0;
  /// Where in `resident_` the rotation is.
  std::size_t hand_ = 0;
  std::uint64_t clock_ = 0;
  LaunchLog launches_;
};

}  // namespace ferry
