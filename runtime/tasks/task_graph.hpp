// The edges between tasks: which tasks are ready, whom a failure reaches, and when a wait is over.
// It starts no thread and runs no body. The scheduler owns it. Its mutex is "the graph's mutex",
// which all members but `lock` need.
//
// A task goes from waiting to ready to running to done. On a GPU it is queued before it is done,
// and one that respawns goes from running back to waiting.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "runtime/tasks/history.hpp"
#include "runtime/tasks/ready_tasks.hpp"
#include "runtime/tasks/regions.hpp"
#include "runtime/tasks/task_pool.hpp"
#include "runtime/tasks/waiters.hpp"

namespace ferry::graph {

class TaskGraph {
 public:
  /// What it remembers beyond its own needs. Each includes those before it.
  enum class Keeps : std::uint8_t { nothing, predecessors, history };

  TaskGraph(TaskPool& pool, Keeps keeps);

  [[nodiscard]] GraphLock lock() { return GraphLock(mutex_); }

  /// The task follows those in `after`, which may be null, and the earlier users of its regions.
  void add(Task& task, std::span<Task* const> after, Regions& regions);
  ReadyTasks& ready_for_host() { return ready_for_host_; }
  ReadyTasks& ready_for_devices() { return ready_for_devices_; }
  /// It has been taken from the ready ones.
  void begin(Task& task);
  void mark_queued(Task& task, const Lane& lane);
  /// These two release the lock for a while. `after` may be null; its reference is taken over.
  void respawn(GraphLock& lock, Task& task, Task* after);
  void finish(GraphLock& lock, Task& task);
  /// Its last reference has gone.
  void recycle(Task& task);

  /// False if the wait never can be over. `wake_host` is called if this makes a task ready.
  bool sleep_until(GraphLock& lock, const Waiter& waiter, const std::function<void()>& wake_host);
  /// In between, the calling thread's task waits, and does not count as active.
  void pause_caller();
  void resume_caller() { ++active_; }

  [[nodiscard]] std::size_t unfinished() const { return unfinished_; }
  [[nodiscard]] std::size_t unfinished_on_devices() const { return unfinished_on_devices_; }
  /// How many tasks have failed since the last call.
  std::uint64_t take_failed() { return std::exchange(failed_, 0); }
  [[nodiscard]] std::string as_dot() const;

 private:
  using End = ReadyTasks::End;

  void add_edge(TaskLink from, Task& to, bool carries_failure);
  void advance(Task& task, End end);
  void note_failure(const Task& task);
  bool break_cycle();
  [[nodiscard]] bool is_idle() const;

  TaskPool& pool_;
  const bool keeps_predecessors_;

  GraphMutex mutex_;
  ReadyTasks ready_for_host_;
  ReadyTasks ready_for_devices_;
  std::size_t unfinished_ = 0;
  std::size_t unfinished_on_devices_ = 0;
  /// Tasks that are queued, or that run on a thread that is not in a wait of the graph's.
  std::size_t active_ = 0;
  std::uint64_t failed_ = 0;
  Waiters waiters_;
  std::optional<History> history_;
};

}  // namespace ferry::graph
