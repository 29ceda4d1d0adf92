// Keeps track of where each region's value is, and moves it with the constructs that directives
// use. The scheduler owns it.
//
// It has a mutex of its own, which comes after the graph's, and is released for every call to a
// device that can wait. The region is in transit meanwhile, so only those that need it are held up.
#pragma once

#include <map>

#include "runtime/platform/platform.hpp"
#include "runtime/tasks/task.hpp"

namespace ferry::graph {

class Copies {
 public:
  explicit Copies(Platform& platform) : platform_(platform) {}

  enum class IfFull : std::uint8_t { give_up, wait };
  /// Maps the task's regions and sends those that it reads and the device lacks. They stay until
  /// `let_go`. False if other tasks' data is in the way. Throws if its own cannot fit.
  bool bring_to_device(const Task& task, int number, IfFull if_full);
  void let_go(const Task& task, int number);
  void bring_to_host(const Task& task);
  /// The task has done its writing, or has queued it.
  void note_writes(const Task& task, int place);
  /// No task may be using it.
  void put_back(Region& region);
  /// No task may be using the device. The host becomes the home of what was present there.
  void leave_device(Region& region, int number);
  /// The regions are gone.
  void forget_all() {
    const std::lock_guard lock(mutex_);
    devices_.clear();
  }

  /// How much the device would have to be sent for the task. It does not take this one's mutex.
  std::uint64_t missing_bytes(const Task& task, int number);

  std::atomic<std::uint64_t> bytes_to_device{0};
  std::atomic<std::uint64_t> bytes_to_host{0};

 private:
  using Mutex = OrderedMutex<LockRank::copies>;
  using CopiesLock = std::unique_lock<Mutex>;
  class Transit;

  struct OnDevice {
    /// The mapped regions that no task is using, by their last use.
    std::map<std::uint64_t, Region*> unused;
    /// Those that have claimed their regions, and how many ever have.
    std::size_t tasks = 0;
    std::uint64_t claims = 0;

    /// For one of the tasks: whether room can come from anything but its own data.
    [[nodiscard]] bool holds_other_data() const { return !unused.empty() || tasks > 1; }
  };

  void claim(const Task& task, int number);
  void unclaim(const Task& task, int number);
  bool make_room(CopiesLock& lock, const Task& task, int number);
  bool try_to_map(CopiesLock& lock, Region& region, int number);
  void evict_one(CopiesLock& lock, int number);
  void unmap(Transit& transit, int number);
  void fetch(Transit& transit);
  void send(Transit& transit, int number);

  Platform& platform_;
  Mutex mutex_;
  Condition let_go_;
  Condition transit_ended_;
  std::map<int, OnDevice> devices_;
  std::uint64_t clock_ = 0;
};

}  // namespace ferry::graph
