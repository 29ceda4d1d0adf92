// A node of a graph, and the data that it uses. Guarded by the graph's mutex, but where noted.
#pragma once

#include <ferry/tasks_abi.h>

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "mapping/address.hpp"
#include "runtime/base/lock_order.hpp"

namespace ferry::graph {

using Task = FerryTask;

using GraphMutex = OrderedMutex<LockRank::graph>;
/// A function that takes one may release it for a while.
using GraphLock = std::unique_lock<GraphMutex>;

/// The task whose body the calling thread runs, or null.
inline constinit thread_local Task* current_task = nullptr;

/// Why a task has failed. Its dependants share it.
struct Failure {
  std::string message;
  /// The program's own, if a body threw.
  std::shared_ptr<void> exception{};
};

/// Refers to a task without keeping it: its storage may have gone to another by now.
struct TaskLink {
  Task* task = nullptr;
  std::uint64_t id = 0;

  /// Null once it is done.
  [[nodiscard]] Task* unfinished() const;
};

/// A bit for each device.
using DeviceSet = std::uint64_t;
constexpr DeviceSet only(int device) { return DeviceSet{1} << static_cast<unsigned>(device); }
inline constexpr int the_host = -1;

/// A host range that tasks use.
struct Region {
  HostRange range;
  /// Of the task that named it first.
  std::string first_user;
  /// Where its value was found, and goes back to: the host, or a device where it was present.
  int home = the_host;

  TaskLink writer{};
  std::vector<TaskLink> readers{};
  std::size_t readers_after_sweep = 0;
  /// Set while the last writer is one that has failed.
  std::shared_ptr<const Failure> failure{};

  // Changed under the mutex of `Copies`. The first two are read without it: to rank tasks, and by
  // a task whose place in the graph keeps writers away.
  std::atomic<DeviceSet> valid_on{0};
  std::atomic<bool> valid_on_host{true};
  struct OnDevice {
    bool is_mapped = false;
    /// Unfinished tasks.
    std::uint32_t users = 0;
    std::uint64_t last_use = 0;
  };
  std::vector<OnDevice> on_devices{};
  /// One thread is mapping, unmapping or copying it: see `Copies::Transit`.
  bool is_in_transit = false;
};

struct Use {
  /// Null for a kernel's plain argument, and for an empty range.
  Region* region;
  std::uint64_t value;
  bool reads;
  bool writes;
};

/// One queue of a device, which a thread feeds with tasks.
struct Lane {
  int device;
  int queue;
};

class Scheduler;

}  // namespace ferry::graph

struct FerryTask {
  enum class State : std::uint8_t {
    spare,
    waiting,
    ready,
    running,
    /// On a GPU's queue, where its successors can follow it.
    queued,
    done,
  };
  struct Edge {
    ferry::graph::TaskLink successor;
    /// Not if it only keeps a write behind an earlier use.
    bool carries_failure;
  };

  alignas(16) std::array<std::byte, FERRY_TASK_STORAGE_BYTES> storage;
  ferry::graph::Scheduler* scheduler = nullptr;
  /// Futures, and one for the graph until it is done.
  std::atomic<std::uint32_t> references{0};
  /// Storing `done` publishes the result and the failure.
  std::atomic<State> state{State::spare};

  // These do not change once it is submitted.
  std::uint64_t id = 0;
  std::uint32_t kind = FERRY_TASK_ON_HOST;
  bool waits_for_queue = false;
  std::uint32_t priority = 0;
  int device = -1;
  std::string name;
  const char* file = "";
  std::uint32_t line = 0;
  int (*run)(void*, FerryTaskCall*) = nullptr;
  void (*destroy)(void*) = nullptr;
  std::vector<ferry::graph::Use> uses;
  FerryTaskImage* image = nullptr;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint32_t shared_bytes = 0;

  /// Predecessors that are not done, and those of them that are not even queued.
  std::uint32_t unfinished = 0;
  std::uint32_t unqueued = 0;
  /// The lanes of those that were queued.
  std::vector<const ferry::graph::Lane*> follows;
  std::vector<Edge> successors;
  /// The ids of its predecessors, if anybody is going to ask.
  std::vector<std::uint64_t> predecessors;
  ferry::graph::TaskLink respawned_after;
  const ferry::graph::Lane* lane = nullptr;
  /// How often a later task has gone first.
  std::uint32_t passed_over = 0;
  std::shared_ptr<const ferry::graph::Failure> failure;

  [[nodiscard]] bool is_done() const {
    return state.load(std::memory_order_acquire) == State::done;
  }
  void become(State next) { state.store(next, std::memory_order_release); }
  [[nodiscard]] bool is_for_device() const { return kind != FERRY_TASK_ON_HOST; }
  [[nodiscard]] bool uses_device() const { return is_for_device() || waits_for_queue; }
  /// "the task 'potrf' from app.cpp:12".
  [[nodiscard]] std::string description() const;

  // These two run the program's destructors, so the mutex must not be held.
  /// For a task that has failed.
  void drop_body() {
    if (run != nullptr) run(storage.data(), nullptr);
  }
  /// Gives up one reference.
  void release();
};

inline FerryTask* ferry::graph::TaskLink::unfinished() const {
  return task != nullptr && task->id == id && !task->is_done() ? task : nullptr;
}
