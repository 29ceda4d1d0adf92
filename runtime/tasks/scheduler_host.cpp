// The host's threads, and waiting. A thread that waits runs nothing but the task that it waits for:
// any other could in turn wait for the task beneath it. Another worker takes its place instead.
#include <unistd.h>
#include <set>
#include "runtime/base/error.hpp"
#include "runtime/base/on_exit.hpp"
#include "runtime/device/launch/loaded_program.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/tasks/scheduler.hpp"

namespace ferry::graph {
namespace {

bool leads_to(const Task& from, const Task& to) {
  std::set<const Task*> seen;
  for (std::vector open{&from}; !open.empty();) {
    const Task* task = open.back();
    open.pop_back();
    for (const Task::Edge& edge : task->successors) {
      const Task* next = edge.successor.unfinished();
      if (next == &to) return true;
      if (next != nullptr && seen.insert(next).second) open.push_back(next);
    }
  }
  return false;
}

}  // namespace

void Scheduler::start_worker() {
  workers_.emplace_back("task", Runs::programs_code, [this] { work(); });
}

void Scheduler::wake_worker() {
  if (ready_for_host_.size() == 0 || is_waking_worker_ ||
      busy_workers_ >= host_threads_ + lent_threads_)
    return;
  if (sleeping_workers_ > 0) {
    is_waking_worker_ = true;
    return host_work_arrived_.notify_one();
  }
  // One that is neither busy nor asleep is about to look.
  if (workers_.size() > busy_workers_) return;
  try {
    start_worker();
  } catch (const std::system_error&) {
    if (busy_workers_ <= lent_threads_)
      die("a task graph",
          "the system has no more threads, and all of the graph's are waiting in tasks; respawn "
          "instead");
  }
}

void Scheduler::work() {
  Lock lock(mutex_);
  while (!closing_) {
    Task* task = busy_workers_ >= host_threads_ + lent_threads_
                     ? nullptr
                     : ready_for_host_.take([](auto& level) { return level.begin(); });
    if (task == nullptr) {
      ++sleeping_workers_;
      host_work_arrived_.wait(lock);
      --sleeping_workers_;
      is_waking_worker_ = false;
      continue;
    }
    ++busy_workers_;
    wake_worker();
    run_on_host(lock, *task);
    --busy_workers_;
  }
}

void Scheduler::run_on_host(Lock& lock, Task& task) {
  task.become(Task::State::running);
  ++active_tasks_;
  std::shared_ptr<const Failure> failure = task.failure;
  FerryTaskCall call{};
  int outcome = FERRY_TASK_RETURNED;
  {
    const Unlocked unlocked(lock);
    Task* const outer = std::exchange(current_task, &task);
    const auto start = observer_ != nullptr ? std::chrono::steady_clock::now()
                                            : std::chrono::steady_clock::time_point{};
    try {
      const EntryPoint entry("task", observer_ != nullptr ? site_of(task) : Site::unknown);
      const InEntryPoint scope(entry);
      if (failure == nullptr) copies_.bring_to_host(task);
    } catch (const std::exception& error) {
      failure = std::make_shared<Failure>(text("{}: {}", task.description(), error.what()));
    }
    if (failure == nullptr) {
      outcome = call_body(task, call, failure);
      copies_.note_writes(task, the_host);
      if (observer_ != nullptr) tell_trace(task, start);
    } else if (task.run != nullptr) {
      task.run(task.storage.data(), nullptr);
    }
    current_task = outer;
  }
  task.failure = std::move(failure);
  if (outcome == FERRY_TASK_RESPAWNS) {
    respawn(lock, task, call.respawn_after);
  } else {
    finish(lock, task);
  }
  wake_lanes();
}

void Scheduler::respawn(Lock& lock, Task& task, Task* after) {
  task.become(Task::State::waiting);
  task.predecessors.clear();
  task.respawned_after = {};
  if (after != nullptr && after->scheduler != this) {
    task.failure =
        std::make_shared<Failure>(task.description() + " respawned after a task of another graph");
  } else if (after != nullptr) {
    add_edge(task.respawned_after = {after, after->id}, task, true);
  }
  if (history_) history_->note(task);
  advance(task, after != nullptr ? End::front : End::back);
  if (after != nullptr) {
    const Unlocked unlocked(lock);
    release(*after);
  }
  --active_tasks_;
  notify_waiters();
}

bool Scheduler::is_stalled() const {
  return active_tasks_ == 0 && ready_for_host_.size() == 0 && ready_for_devices_.size() == 0 &&
         std::ranges::none_of(
             waiters_, [](const Waiter* waiter) { return waiter->is_task && waiter->is_over(); });
}

void Scheduler::notify_waiters() {
  if (waiters_.empty()) return;
  if (is_stalled() ||
      std::ranges::any_of(waiters_, [](const Waiter* waiter) { return waiter->is_over(); }))
    progressed_.notify_all();
}

/// Only a respawn can make a cycle. This fails a task that is on one.
bool Scheduler::break_cycle() {
  for (Task& task : tasks_) {
    Task* awaited =
        task.state.load() == Task::State::waiting ? task.respawned_after.unfinished() : nullptr;
    if (awaited == nullptr || !leads_to(task, *awaited)) continue;
    std::erase_if(awaited->successors,
                  [&](const Task::Edge& edge) { return edge.successor.id == task.id; });
    task.respawned_after = {};
    task.unfinished = task.unqueued = 0;
    task.failure = std::make_shared<Failure>(text("{} respawned after {}, which waits for it",
                                                  task.description(), awaited->description()));
    advance(task, End::front);
    wake_worker();
    return true;
  }
  return false;
}

bool Scheduler::sleep_until(Lock& lock, const std::function<bool()>& is_over) {
  if (is_over()) return true;
  const bool is_task = current_task != nullptr && current_task->scheduler == this;
  if (current_task != nullptr && current_task->is_for_device()) {
    throw Error("{} cannot wait, since it holds up a device's queue; make it depend on the future",
                current_task->description());
  }
  const Waiter self{is_over, is_task};
  waiters_.push_back(&self);
  active_tasks_ -= is_task ? 1 : 0;
  // The program's main thread leaves its core to the workers anyway. Any other may belong to a
  // team.
  const bool lends = gettid() != getpid();
  lent_threads_ += lends ? 1 : 0;
  const OnExit leave([&] {
    std::erase(waiters_, &self);
    active_tasks_ += is_task ? 1 : 0;
    lent_threads_ -= lends ? 1 : 0;
  });
  wake_worker();
  while (!is_over()) {
    if (is_stalled() && !break_cycle()) {
      // A task that gives up lets the others go on.
      if (is_task || std::ranges::none_of(waiters_, &Waiter::is_task)) return false;
      progressed_.notify_all();
    }
    progressed_.wait(lock);
  }
  return true;
}

void Scheduler::wait(Task& task) {
  if (task.is_done()) return;
  Lock lock = lock_graph();
  const bool is_in_host_task =
      current_task != nullptr && current_task->scheduler == this && !current_task->is_for_device();
  // Each one that runs here takes stack.
  constexpr int deepest = 64;
  static constinit thread_local int depth = 0;
  while (is_in_host_task && depth < deepest && task.state.load() == Task::State::ready &&
         ready_for_host_.withdraw(task)) {
    ++depth;
    --active_tasks_;
    run_on_host(lock, task);
    ++active_tasks_;
    --depth;
    wake_worker();
  }
  if (!sleep_until(lock, [&] { return task.is_done(); })) {
    throw Error("waiting for {} would never end: it waits for a task that waits for it",
                task.description());
  }
}

void Scheduler::lend_thread(const std::function<void()>& wait) {
  Lock lock(mutex_);
  ++lent_threads_;
  const OnExit take_back([&] { --lent_threads_; });
  wake_worker();
  const Unlocked unlocked(lock);
  wait();
}

void Scheduler::hold_queue(Task& task, QueueChoice queue, int number) {
  Device& device = hooks_.open_device(number);
  Lock lock(mutex_);
  const auto is_queued_there = [&] {
    return task.state.load() == Task::State::queued && task.lane->device == number;
  };
  if (!sleep_until(lock, [&] { return task.is_done() || is_queued_there(); })) {
    throw Error("waiting for {} would never end: it waits for a task that waits for it",
                task.description());
  }
  if (task.is_done()) return;
  const int awaited = task.lane->queue;
  lock.unlock();
  device.order(queue, awaited);
}

std::uint64_t Scheduler::wait_for_all() {
  if (current_task != nullptr && current_task->scheduler == this) {
    throw Error("{} cannot wait for its whole graph, which it is part of",
                current_task->description());
  }
  Lock lock = lock_graph();
  if (!sleep_until(lock, [this] { return unfinished_ == 0; }))
    throw Error("the graph's tasks wait for each other");
  // One region that cannot go back must not keep the others.
  std::exception_ptr failure;
  regions_.for_each([&](Region& region) {
    try {
      copies_.put_back(region);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  });
  regions_.clear();
  copies_.forget_all();
  if (failure) std::rethrow_exception(failure);
  return std::exchange(failed_, 0);
}

void Scheduler::leave_device(int number) {
  Lock lock(mutex_);
  if (!sleep_until(lock, [this] { return unfinished_on_devices_ == 0; }))
    throw Error("a graph has tasks for the device that wait for the task that shuts it down");
  regions_.for_each([&](Region& region) { copies_.leave_device(region, number); });
  std::vector<std::unique_ptr<LoadedProgram>> programs;
  for (FerryTaskImage& image : images_) {
    const std::lock_guard image_lock(image.mutex);
    std::erase_if(image.kernels, [&](const auto& entry) { return entry.first.first == number; });
    programs.push_back(std::move(image.programs[number]));
  }
  // Unloading an image runs its destructors.
  lock.unlock();
}

bool Scheduler::has_work() {
  const std::lock_guard lock(mutex_);
  return unfinished_ > 0;
}

void Scheduler::close(Scheduler* scheduler) {
  // A task that calls exit() runs the destructor of a static graph.
  if (scheduler->is_parents() || (current_task != nullptr && current_task->scheduler == scheduler))
    return;
  scheduler->wait_for_all();
  Lock lock(scheduler->mutex_);
  scheduler->closing_ = true;
  lock.unlock();
  scheduler->host_work_arrived_.notify_all();
  for (const OwnThread& worker : scheduler->workers_) worker.join();
  for (auto& [number, group] : scheduler->lanes_) group.work_arrived.notify_all();
  for (auto& [number, group] : scheduler->lanes_) {
    for (const Lane& lane : group.lanes) {
      if (lane.thread) lane.thread->join();
    }
  }
  scheduler->listing_->remove([scheduler] { scheduler->images_.clear(); });
  lock.lock();
  scheduler->closed_ = true;
  const bool is_unused = scheduler->spare_.size() == scheduler->tasks_.size();
  lock.unlock();
  if (is_unused) delete scheduler;
}

}  // namespace ferry::graph
