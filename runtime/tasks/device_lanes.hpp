// The threads that run a graph's device tasks, one for each lane. Each takes the ready task that
// suits its device best, brings its data, and runs it. On a GPU it only queues it, and runs ahead:
// the next task's inputs are sent, and its launch is queued, while the kernels before it run.
//
// The scheduler owns it, and the graph's mutex guards it.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>

#include "runtime/tasks/copies.hpp"
#include "runtime/tasks/task_graph.hpp"
#include "runtime/tasks/task_trace.hpp"
#include "threads/own_thread.hpp"

namespace ferry::graph {

class HostWorkers;

/// What the frontends do for a graph. `open_device` is for a device's first use.
struct Hooks {
  Device& (*open_device)(int number);
  DeviceSelector select_device;
};

class DeviceLanes {
 public:
  struct Options {
    Hooks hooks;
    /// Devices that run host code share as many lanes.
    std::size_t host_threads;
    bool prefers_resident;
  };

  /// `workers` are woken for the host tasks that a device task makes ready.
  DeviceLanes(Platform& platform, TaskGraph& graph, Copies& copies, HostWorkers& workers,
              TaskTrace trace, const Options& options)
      : platform_(platform),
        graph_(graph),
        copies_(copies),
        workers_(workers),
        trace_(trace),
        options_(options) {}

  /// Starts those of the devices that the task can run on, unless they run already.
  void open_for(const Task& task);
  /// Wakes one on each device, if a task is ready.
  void wake();
  /// Joins the threads. The graph has no task left, and its mutex is not held.
  void stop();

 private:
  struct Feeder {
    struct Queued {
      Task* task;
      Ticket ticket;
    };
    const Lane lane;
    /// On a GPU: what it has yet to see finish, the oldest first. Only its thread uses it.
    std::deque<Queued> queued{};
    std::optional<OwnThread> thread{};
  };
  /// Those of one device.
  struct Group {
    std::list<Feeder> feeders;
    /// Those that have nothing queued, and sleep.
    std::size_t idle = 0;
    Condition work_arrived;
  };
  /// A task on its way to a device.
  struct Attempt {
    Task& task;
    /// The lanes that its unfinished predecessors may be queued on.
    std::vector<const Lane*> follows;
    std::shared_ptr<const Failure> failure;
    bool has_data = false;
    /// Set if it has been queued, and has not finished.
    std::optional<Ticket> ticket{};
  };

  void open(int number);
  void feed(Feeder& feeder);
  Task* choose_for(const Feeder& feeder);
  bool leave_to_another(const Task& task, int number, std::uint64_t missing);
  void start(GraphLock& lock, Feeder& feeder, Task& task);
  void retire_oldest(GraphLock& lock, Feeder& feeder);
  // Without the mutex.
  void bring_data(Feeder& feeder, const Task& task);
  void hand_over(Attempt& attempt, Device& device, const Lane& lane);

  Platform& platform_;
  TaskGraph& graph_;
  Copies& copies_;
  HostWorkers& workers_;
  const TaskTrace trace_;
  const Options options_;

  std::map<int, Group> groups_;
  bool is_stopping_ = false;
};

}  // namespace ferry::graph
