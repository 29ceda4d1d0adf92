// One graph: its pool of tasks, their edges, and the threads that run them. One mutex guards it,
// and none of the program's code runs under that. It lives until it is closed and has no task left.
#pragma once

#include <condition_variable>
#include <list>
#include <optional>

#include "runtime/base/fork.hpp"
#include "runtime/tasks/copies.hpp"
#include "runtime/tasks/device_work.hpp"
#include "runtime/tasks/history.hpp"
#include "runtime/tasks/open_graphs.hpp"
#include "runtime/tasks/ready_tasks.hpp"
#include "runtime/tasks/regions.hpp"
#include "threads/own_thread.hpp"

namespace ferry::graph {

/// One queue of a device, and the thread that feeds it.
struct Lane {
  int device;
  int queue;
  struct Queued {
    Task* task;
    Ticket ticket;
  };
  /// On a GPU: what it has yet to see finish, the oldest first. Only its thread uses it.
  std::deque<Queued> queued{};
  std::optional<OwnThread> thread{};
};

class Scheduler {
 public:
  /// `open_device` is for a device's first use.
  struct Hooks {
    Device& (*open_device)(int number);
    DeviceSelector select_device;
  };

  Scheduler(Platform& platform, const FerryGraphOptions& options, Hooks hooks);

  // The pool and the edges: scheduler.cpp.
  /// With one reference. Waits for room, unless it is called by a task or none can come.
  Task& create();
  void submit(Task& task, const FerryTaskRequest& request);
  static void release(Task& task);
  FerryTaskImage& load(std::string bytes);
  FerryGraphCounts counts();
  std::string as_dot();

  // Waiting, and the host's threads: scheduler_host.cpp. A wait throws rather than never end.
  void wait(Task& task);
  /// Returns how many tasks have failed.
  std::uint64_t wait_for_all();
  void hold_queue(Task& task, QueueChoice queue, int number);
  /// For a host task that waits for something outside the graph.
  void lend_thread(const std::function<void()>& wait);
  static void close(Scheduler* scheduler);
  /// Waits for the tasks that use devices, and takes its data and images off this one. Later tasks
  /// bring them again.
  void leave_device(int number);
  bool has_work();
  [[nodiscard]] bool is_parents() const { return fork_depth.load() != fork_depth_; }

 private:
  using End = ReadyTasks::End;
  struct LaneGroup {
    std::list<Lane> lanes;
    /// Those that have nothing queued, and sleep.
    std::size_t idle = 0;
    std::condition_variable work_arrived;
  };
  struct Waiter {
    const std::function<bool()>& is_over;
    bool is_task;
  };

  /// Throws in a forked child.
  Lock lock_graph();
  void check_request(const Task& task, const FerryTaskRequest& request) const;
  void add_edge(TaskLink from, Task& to, bool carries_failure);
  void advance(Task& task, End end);
  void mark_queued(Task& task, const Lane& lane);
  /// It releases the lock for a while.
  void finish(Lock& lock, Task& task);
  void recycle(Task& task);
  void tell_trace(const Task& task, std::chrono::steady_clock::time_point start) const;

  void start_worker();
  void wake_worker();
  void work();
  void run_on_host(Lock& lock, Task& task);
  void respawn(Lock& lock, Task& task, Task* after);
  /// False if it never can be over.
  bool sleep_until(Lock& lock, const std::function<bool()>& is_over);
  [[nodiscard]] bool is_stalled() const;
  bool break_cycle();
  void notify_waiters();

  // The devices' threads: scheduler_lanes.cpp.
  void open_lanes(int number);
  void wake_lanes();
  Task* choose_for(const Lane& lane);
  [[nodiscard]] static bool can_take(const Lane& lane, const Task& task);
  void feed(Lane& lane);
  void start(Lock& lock, Lane& lane, Task& task);
  void retire_oldest(Lock& lock, Lane& lane);

  Platform& platform_;
  const Hooks hooks_;
  const std::uint32_t fork_depth_ = fork_depth.load();
  const std::size_t capacity_;
  const std::size_t host_threads_;
  const bool prefers_resident_;
  /// Null unless it wants to see tasks.
  Observer* const observer_;

  std::mutex mutex_;
  std::deque<Task> tasks_;
  std::vector<Task*> spare_;
  std::size_t peak_tasks_ = 0;
  std::size_t unfinished_ = 0;
  std::size_t unfinished_on_devices_ = 0;
  std::uint64_t failed_ = 0;
  /// Their threads are not asleep in a wait of the graph's.
  std::size_t active_tasks_ = 0;
  bool closing_ = false;
  bool closed_ = false;

  Regions regions_;
  Copies copies_;
  std::optional<History> history_;
  std::list<FerryTaskImage> images_;
  std::shared_ptr<OpenGraph> listing_;

  ReadyTasks ready_for_host_;
  std::vector<OwnThread> workers_;
  std::size_t busy_workers_ = 0;
  std::size_t sleeping_workers_ = 0;
  /// Threads that wait, for each of which one more worker may run.
  std::size_t lent_threads_ = 0;
  bool is_waking_worker_ = false;
  std::condition_variable host_work_arrived_;
  std::vector<const Waiter*> waiters_;
  std::condition_variable progressed_;

  ReadyTasks ready_for_devices_;
  std::map<int, LaneGroup> lanes_;
};

/// The task whose body the calling thread runs, or null.
inline constinit thread_local Task* current_task = nullptr;

}  // namespace ferry::graph
