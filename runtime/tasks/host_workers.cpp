#include "runtime/tasks/host_workers.hpp"

#include <cassert>
#include <system_error>

#include "runtime/base/error.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/tasks/device_lanes.hpp"

namespace ferry::graph {

void HostWorkers::add_worker() {
  threads_.emplace_back("task", Runs::programs_code, [this] { work(); });
}

void HostWorkers::wake() {
  assert(HeldLocks::has(LockRank::graph));
  if (graph_.ready_for_host().size() == 0 || is_waking_ || is_full()) return;
  if (sleeping_ > 0) {
    is_waking_ = true;
    return work_arrived_.notify_one();
  }
  // One that is neither busy nor asleep is about to look.
  if (threads_.size() > busy_) return;
  try {
    add_worker();
  } catch (const std::system_error&) {
    if (busy_ <= lent_)
      die("a task graph",
          "the system has no more threads, and all of the graph's are waiting in tasks; respawn "
          "instead");
  }
}

void HostWorkers::run_awaited(GraphLock& lock, Task& task) {
  // Each one that runs here takes stack.
  constexpr int deepest = 64;
  static constinit thread_local int depth = 0;
  while (depth < deepest && task.state.load() == Task::State::ready &&
         graph_.ready_for_host().withdraw(task)) {
    ++depth;
    graph_.pause_caller();
    run(lock, task);
    graph_.resume_caller();
    --depth;
    wake();
  }
}

void HostWorkers::stop() {
  GraphLock lock = graph_.lock();
  is_stopping_ = true;
  lock.unlock();
  work_arrived_.notify_all();
  for (const OwnThread& thread : threads_) thread.join();
}

void HostWorkers::work() {
  GraphLock lock = graph_.lock();
  while (!is_stopping_) {
    Task* task = is_full()
                     ? nullptr
                     : graph_.ready_for_host().take([](auto& level) { return level.begin(); });
    if (task == nullptr) {
      ++sleeping_;
      work_arrived_.wait(lock);
      --sleeping_;
      is_waking_ = false;
      continue;
    }
    ++busy_;
    wake();
    run(lock, *task);
    --busy_;
  }
}

void HostWorkers::run(GraphLock& lock, Task& task) {
  assert(task.unfinished == 0);
  graph_.begin(task);
  std::shared_ptr<const Failure> failure = task.failure;
  FerryTaskCall call{};
  const int outcome = without(lock, [&] { return fetch_and_call(task, call, failure); });
  task.failure = std::move(failure);
  if (outcome == FERRY_TASK_RESPAWNS) {
    graph_.respawn(lock, task, call.respawn_after);
  } else {
    graph_.finish(lock, task);
  }
  lanes_.wake();
}

int HostWorkers::fetch_and_call(Task& task, FerryTaskCall& call,
                                std::shared_ptr<const Failure>& failure) {
  Task* const outer = std::exchange(current_task, &task);
  const auto start = trace_.now();
  try {
    const EntryPoint entry("task", trace_.is_on() ? site_of(task) : Site::unknown);
    const InEntryPoint scope(entry);
    if (failure == nullptr) copies_.bring_to_host(task);
  } catch (const std::exception& error) {
    failure = std::make_shared<Failure>(text("{}: {}", task.description(), error.what()));
  }
  int outcome = FERRY_TASK_RETURNED;
  if (failure == nullptr) {
    outcome = call_body(task, call, failure);
    copies_.note_writes(task, the_host);
    trace_.ran(task, start);
  } else {
    task.drop_body();
  }
  current_task = outer;
  return outcome;
}

}  // namespace ferry::graph
