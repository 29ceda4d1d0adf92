// What a program's `tasks::Graph` stands for. It checks requests, and passes them to its parts:
//
//   TaskPool     the tasks' storage
//   Regions      the ranges that tasks use, and the order that follows from them
//   TaskGraph    edges, ready tasks, failures and waits
//   HostWorkers  the threads that run host tasks
//   DeviceLanes  the threads that run device tasks
//   Copies       where each range's value is
//
// The graph's mutex guards them all, but for `Copies`, which has its own. Members take it
// themselves, and no task's body runs under it. A scheduler owns itself: it lives until it is
// closed and no future is left.
#pragma once

#include <list>

#include "runtime/base/fork.hpp"
#include "runtime/tasks/device_lanes.hpp"
#include "runtime/tasks/host_workers.hpp"
#include "runtime/tasks/open_graphs.hpp"

namespace ferry::graph {

class Scheduler {
 public:
  Scheduler(Platform& platform, const FerryGraphOptions& options, Hooks hooks);
  static void close(Scheduler* scheduler);

  /// With one reference. Waits for room, unless it is called by a task or none can come.
  Task& create();
  void submit(Task& task, const FerryTaskRequest& request);
  /// Its last reference has gone. That may be the end of its scheduler.
  static void take_back(Task& task);
  FerryTaskImage& load(std::string bytes);

  // A wait throws rather than never end.
  void wait(Task& task);
  /// Returns how many tasks have failed.
  std::uint64_t wait_for_all();
  void hold_queue(Task& task, QueueChoice queue, int number);
  /// For a host task that waits for something outside the graph.
  void lend_thread(const std::function<void()>& wait);
  /// Waits for the tasks that use devices, and takes its data and images off this one. Later tasks
  /// bring them again.
  void leave_device(int number);

  FerryGraphCounts counts();
  std::string as_dot();
  bool has_work();
  [[nodiscard]] bool is_parents() const { return fork_depth.load() != fork_depth_; }

 private:
  /// Throws in a forked child.
  GraphLock lock_unless_forked();
  [[nodiscard]] bool is_in_own_task() const {
    return current_task != nullptr && current_task->scheduler == this;
  }
  /// False if it never can be over.
  bool sleep_until(GraphLock& lock, const std::function<bool()>& is_over);

  Platform& platform_;
  const Hooks hooks_;
  const std::uint32_t fork_depth_ = fork_depth.load();
  const std::size_t host_threads_;
  const TaskTrace trace_;

  TaskPool pool_;
  Regions regions_;
  TaskGraph graph_;
  Copies copies_;
  HostWorkers workers_;
  DeviceLanes lanes_;
  std::list<FerryTaskImage> images_;
  std::shared_ptr<OpenGraph> listing_;
  bool is_closed_ = false;
};

}  // namespace ferry::graph
