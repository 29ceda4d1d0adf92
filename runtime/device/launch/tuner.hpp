// Times launches for the search of each kernel's block count, without ever waiting for one.
// Guarded by the device's mutex.
#pragma once

#include <map>
#include <tuple>

#include "runtime/device/launch/block_search.hpp"
#include "runtime/device/queues/submission.hpp"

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
    Entry(const Backend& backend, BlockSearch first)
        : search(first), start(backend, "time a kernel"), end(backend, "time a kernel") {}

    BlockSearch search;
    Stamp start;
    Stamp end;
    /// The launch that is being timed.
    Ticket timed{};
    /// The device is asked about that one ever more rarely, as the host runs ahead of it.
    std::uint64_t launches_since = 0;
    /// A thread is using the stamps.
    bool in_use = false;
  };

  explicit Tuner(const Backend& backend) : backend_(backend) {}

  /// Sets the number of blocks. If it returns an entry, the launch goes between `start` and `end`.
  Entry* choose(Submission& submission, FerryLaunch& launch, Leeway leeway);
  static void start(Submission& submission, Entry& entry);
  static void end(Submission& submission, Entry& entry);

 private:
  static void collect(Submission& submission, Entry& entry);

  const Backend& backend_;
  /// By kernel, size of the work, and the usual and most blocks.
  std::map<std::tuple<FerryKernel*, std::uint64_t, std::uint32_t, std::uint32_t>, Entry> entries_;
};

}  // namespace ferry
