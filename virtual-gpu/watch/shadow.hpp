// The accesses that one launch has made to each byte, as far as they can still be part of a race.
//
// An event is what a warp did at one instruction and one time. A cell of memory has three slots,
// each with an event's number and a lane. Cells are as large as the smallest access to their page,
// and a page's second and third slots are made when they are needed. So an array of doubles takes
// half a byte to one and a half for each byte, and an array of chars at most twelve.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <thread>
#include <unordered_set>
#include <vector>

#include "runtime/events/gpu_watcher.hpp"
#include "virtual-gpu/watch/signals.hpp"

namespace virtual_gpu::watch {

struct Event {
  std::uint32_t block;
  Time time;
  /// See CodeFacts.
  std::uint32_t place;
  Locks locks;
  std::uint8_t warp;
  bool writes : 1;
  bool is_atomic : 1;
  /// Outside vector and simd loops, a warp is one thread.
  bool is_whole_warp : 1;

  bool operator==(const Event&) const = default;
};

/// 0 if it is empty.
using Slot = std::uint32_t;
constexpr unsigned lane_shift = 27;
/// The thread has also read the cell, or written another value, since its last synchronisation.
constexpr Slot varied_bit = Slot{1} << 26U;
constexpr Slot event_bits = varied_bit - 1;
constexpr std::uint8_t slots_per_cell = 3;

/// Guarded by its own lock. What each access needs fits one line of the cache.
class alignas(64) Page {
 public:
  static constexpr std::size_t most_bytes = 4096;

  Page(std::size_t bytes, ferry::GpuWatcher::Interest its_interest);
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  ~Page();

  /// It is held for one access at a time, which takes less than a mutex's second atomic would.
  void lock() {
    while (is_locked_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { is_locked_.store(false, std::memory_order_release); }

  const ferry::GpuWatcher::Interest interest;
  /// An atomic or a lock's holder has written it. It is set first, and read without the lock.
  std::atomic<bool> has_signals{false};

  [[nodiscard]] unsigned cell_bytes() const { return cell_bytes_.load(std::memory_order_relaxed); }
  void split_cells(unsigned most_cell_bytes) {
    if (most_cell_bytes < cell_bytes()) split(most_cell_bytes);
  }
  /// How many slots its cells have so far.
  [[nodiscard]] unsigned ranks() const { return ranks_; }
  /// One slot of each cell: zeros, beyond those ranks.
  [[nodiscard]] const Slot* slots(unsigned rank) const {
    return slots_[rank].load(std::memory_order_relaxed);
  }
  Slot* slots_to_change(unsigned rank) {
    while (ranks_ <= rank) make_slots(ranks_++);
    return slots_[rank].load(std::memory_order_relaxed);
  }
  /// This needs no lock.
  void prefetch(std::size_t offset) const {
    const std::size_t cell = offset >> std::countr_zero(cell_bytes());
    for (unsigned rank = 0; rank < slots_per_cell; ++rank) __builtin_prefetch(slots(rank) + cell);
  }
  [[nodiscard]] std::span<std::vector<Slot>> all_slots() { return storage_; }

 private:
  [[gnu::noinline]] void split(unsigned cell_bytes);
  [[gnu::noinline]] void make_slots(unsigned rank);

  std::atomic<bool> is_locked_{false};
  std::atomic<unsigned> cell_bytes_{8};
  unsigned ranks_ = 0;
  std::array<std::atomic<Slot*>, slots_per_cell> slots_;
  std::size_t bytes_;
  std::array<std::vector<Slot>, slots_per_cell> storage_;
};

/// A mapping, a variable or the like. Safe to use from any thread.
class Area {
 public:
  /// `bytes` is where its first byte is on the host, and `storage` keeps that there.
  Area(ferry::GpuWatcher::Area its_extent, std::byte* bytes, std::shared_ptr<const void> storage);
  Area(const Area&) = delete;
  Area& operator=(const Area&) = delete;
  ~Area() = default;

  const ferry::GpuWatcher::Area extent;

  [[nodiscard]] std::size_t page_index(std::uint64_t address) const {
    return (address - base_) / Page::most_bytes;
  }
  [[nodiscard]] std::uint64_t page_begin(std::size_t index) const {
    return base_ + (index * Page::most_bytes);
  }
  Page& page(std::size_t index, ferry::GpuWatcher& watcher) {
    Page* found = std::atomic_ref(table_.get()[index]).load(std::memory_order_acquire);
    return found != nullptr ? *found : make_page(index, watcher);
  }
  [[nodiscard]] std::byte* at(std::uint64_t address) const {
    return bytes_ + (address - extent.range.begin);
  }
  /// Only while no block runs.
  [[nodiscard]] std::span<const std::unique_ptr<Page>> pages() const { return pages_; }

 private:
  [[gnu::noinline]] Page& make_page(std::size_t index, ferry::GpuWatcher& watcher);

  std::uint64_t base_;
  std::byte* bytes_;
  std::shared_ptr<const void> storage_;
  /// From calloc, so that a launch pays only for the parts of a large array that it touches.
  std::unique_ptr<Page*, void (*)(void*)> table_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Page>> pages_;
};

/// The events, and the areas that refer to them. Safe to use from any thread that is in a slice.
class Shadow {
 public:
  /// Throws std::bad_alloc.
  Shadow();

  /// Between slices, events that no cell refers to are dropped and the rest get new numbers.
  [[nodiscard]] std::shared_lock<std::shared_mutex> begin_slice();
  /// It changes when they do.
  [[nodiscard]] std::uint64_t numbering() const { return numbering_; }

  /// The first of that many unused numbers.
  Slot take_numbers(Slot count) { return used_.fetch_add(count, std::memory_order_relaxed); }
  [[nodiscard]] Event& event(Slot slot) const { return events_[slot & event_bits]; }

  /// These two may be called at any time.
  void add(Area& area);
  void remove(Area& area);

 private:
  template <class Visit>
  void for_each_slot(Visit visit);
  void collect();

  std::shared_ptr<void> storage_;
  Event* events_;
  std::shared_mutex slices_;
  std::atomic<Slot> used_{1};
  std::atomic<Slot> limit_;
  std::uint64_t numbering_ = 1;
  std::mutex areas_mutex_;
  std::unordered_set<Area*> areas_;
};

}  // namespace virtual_gpu::watch
