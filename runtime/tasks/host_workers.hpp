// The threads that run a graph's host tasks. The scheduler owns it, and the graph's mutex guards
// it.
//
// A thread that waits runs nothing but the task that it waits for: any other could in turn wait for
// the task beneath it. Another worker takes its place instead.
#pragma once

#include <vector>

#include "runtime/tasks/copies.hpp"
#include "runtime/tasks/task_graph.hpp"
#include "runtime/tasks/task_trace.hpp"
#include "threads/own_thread.hpp"

namespace ferry::graph {

class DeviceLanes;

class HostWorkers {
 public:
  /// `lanes` are woken for the device tasks that a host task makes ready.
  HostWorkers(TaskGraph& graph, Copies& copies, DeviceLanes& lanes, TaskTrace trace,
              std::size_t most_at_once)
      : graph_(graph), copies_(copies), lanes_(lanes), trace_(trace), most_at_once_(most_at_once) {}

  /// Throws if the system has no thread to give.
  void add_worker();
  /// Wakes or adds one, if a task is ready and may run.
  void wake();
  /// Runs the task on this thread if it is next in line. The caller is a host task that waits for
  /// it.
  void run_awaited(GraphLock& lock, Task& task);
  /// In between, the calling thread waits, and one more worker may run.
  void lend_thread() { ++lent_; }
  void take_thread_back() { --lent_; }
  /// Joins the threads. The graph has no task left, and its mutex is not held.
  void stop();

 private:
  [[nodiscard]] bool is_full() const { return busy_ >= most_at_once_ + lent_; }
  void work();
  void run(GraphLock& lock, Task& task);
  /// Without the mutex. Returns what `call_body` does.
  int fetch_and_call(Task& task, FerryTaskCall& call, std::shared_ptr<const Failure>& failure);

  TaskGraph& graph_;
  Copies& copies_;
  DeviceLanes& lanes_;
  const TaskTrace trace_;
  const std::size_t most_at_once_;

  std::vector<OwnThread> threads_;
  std::size_t busy_ = 0;
  std::size_t sleeping_ = 0;
  std::size_t lent_ = 0;
  bool is_waking_ = false;
  bool is_stopping_ = false;
  Condition work_arrived_;
};

}  // namespace ferry::graph
