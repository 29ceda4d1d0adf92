// Keeps track of where each region's value is, and moves it with the constructs that directives
// use. It has a mutex of its own, which is never held while the graph's is taken.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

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

  /// How much the device would have to be sent for the task. It takes no lock of the graph's.
  std::uint64_t missing_bytes(const Task& task, int number);

  std::atomic<std::uint64_t> bytes_to_device{0};
  std::atomic<std::uint64_t> bytes_to_host{0};

 private:
  struct OnDevice {
    /// The mapped regions that no task is using, by their last use.
    std::map<std::uint64_t, Region*> unused;
    std::size_t tasks = 0;
  };

  bool make_room(const Task& task, int number);
  void map(Region& region, int number);
  void unmap(Region& region, int number);
  void fetch(Region& region);
  void send(Region& region, int number);
  void claim(const Task& task, int number);
  void unclaim(const Task& task, int number);

  Platform& platform_;
  std::mutex mutex_;
  std::condition_variable let_go_;
  std::map<int, OnDevice> devices_;
  std::uint64_t clock_ = 0;
};

}  // namespace ferry::graph
