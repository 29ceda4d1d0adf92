// Times launches for the search of each kernel's block count, without ever waiting for one.
// Guarded by the device's mutex.
#pragma once

#include <map>
#include <tuple>

#include "runtime/device/launch/block_search.hpp"
#include "runtime/device/queues/timeline.hpp"

namespace ferry {

/// How far the device may change a launch's number of blocks.
struct Leeway {
  /// 0 if the program has fixed it.
  std::uint32_t most_blocks = 0;
  /// Any measure of the launch's work. Each power of two gets a search of its own.
  std::uint64_t work = 0;
};

class Tuner {
 public:
  struct Entry {
    BlockSearch search;
    FerryStamp* start = nullptr;
    FerryStamp* end = nullptr;
    /// The launch that is being timed.
    Ticket timed{};
    /// The device is asked about that one ever more rarely, as the host runs ahead of it.
    std::uint64_t launches_since = 0;
    /// A thread is using the stamps.
    bool in_use = false;
  };

  Tuner(const Backend& backend, const Timeline& timeline)
      : backend_(backend), timeline_(timeline) {}
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;
  /// The queues must have finished.
  ~Tuner();

  /// Sets the number of blocks. If it returns an entry, the launch goes between `start` and `end`.
  Entry* choose(Lock& lock, FerryLaunch& launch, Leeway leeway);
  void start(Lock& lock, Entry& entry, FerryQueue* queue) const;
  void end(Lock& lock, Entry& entry, FerryQueue* queue, Ticket launch) const;

 private:
  void collect(Lock& lock, Entry& entry) const;

  const Backend& backend_;
  const Timeline& timeline_;
  /// By kernel, size of the work, and the usual and most blocks.
  std::map<std::tuple<FerryKernel*, std::uint64_t, std::uint32_t, std::uint32_t>, Entry> entries_;
};

}  // namespace ferry
