#include "runtime/tasks/task_graph.hpp"

#include <cassert>
#include <set>

#include "runtime/base/error.hpp"

namespace ferry::graph {
namespace {

using State = Task::State;

/// Over all graphs, since they share the trace.
std::atomic<std::uint64_t> last_id{0};

void note_followed(Task& task, const Lane* lane) {
  if (std::ranges::find(task.follows, lane) == task.follows.end()) task.follows.push_back(lane);
}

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

TaskGraph::TaskGraph(TaskPool& pool, Keeps keeps)
    : pool_(pool), keeps_predecessors_(keeps >= Keeps::predecessors) {
  if (keeps == Keeps::history) history_.emplace();
}

void TaskGraph::add(Task& task, std::span<Task* const> after, Regions& regions) {
  assert(task.state.load() == State::spare && task.unfinished == 0);
  task.id = last_id.fetch_add(1, std::memory_order_relaxed) + 1;
  task.references.fetch_add(1, std::memory_order_relaxed);
  task.become(State::waiting);
  ++unfinished_;
  if (task.uses_device()) ++unfinished_on_devices_;
  for (Task* other : after) {
    if (other != nullptr) add_edge({other, other->id}, task, true);
  }
  regions.order(
      task, [&](TaskLink other, bool carries_failure) { add_edge(other, task, carries_failure); });
  if (history_) history_->note(task);
  advance(task, current_task != nullptr && !task.is_for_device() ? End::front : End::back);
}

void TaskGraph::add_edge(TaskLink from, Task& to, bool carries_failure) {
  assert(to.state.load() == State::waiting);
  if (from.task == nullptr) return;
  if (keeps_predecessors_) to.predecessors.push_back(from.id);
  Task* predecessor = from.unfinished();
  if (predecessor == nullptr) {
    if (carries_failure && from.task->id == from.id && to.failure == nullptr)
      to.failure = from.task->failure;
    return;
  }
  predecessor->successors.push_back({{&to, to.id}, carries_failure});
  ++to.unfinished;
  if (predecessor->state.load() == State::queued) {
    note_followed(to, predecessor->lane);
  } else {
    ++to.unqueued;
  }
}

/// A device task need not wait for predecessors that are all queued on one GPU. A failed task goes
/// to the host, which destroys its body.
void TaskGraph::advance(Task& task, End end) {
  assert(HeldLocks::has(LockRank::graph));
  assert(task.unqueued <= task.unfinished);
  if (task.state.load() != State::waiting) return;
  const bool is_for_device = task.is_for_device() && task.failure == nullptr;
  const auto is_with_first = [&](const Lane* lane) {
    return lane->device == (task.device >= 0 ? task.device : task.follows.front()->device);
  };
  const bool can_follow = is_for_device && task.kind != FERRY_TASK_OPENMP && task.unqueued == 0 &&
                          std::ranges::all_of(task.follows, is_with_first);
  if (task.unfinished > 0 && !can_follow) return;
  task.become(State::ready);
  (is_for_device ? ready_for_devices_ : ready_for_host_).add(task, is_for_device ? End::back : end);
}

void TaskGraph::begin(Task& task) {
  assert(task.state.load() == State::ready && task.unqueued == 0);
  task.become(State::running);
  ++active_;
}

void TaskGraph::mark_queued(Task& task, const Lane& lane) {
  assert(task.state.load() == State::running);
  task.lane = &lane;
  task.become(State::queued);
  for (const Task::Edge& edge : task.successors) {
    Task& successor = *edge.successor.task;
    assert(successor.id == edge.successor.id && successor.unqueued > 0);
    --successor.unqueued;
    note_followed(successor, &lane);
    advance(successor, End::back);
  }
  waiters_.notify(is_idle());
}

void TaskGraph::respawn(GraphLock& lock, Task& task, Task* after) {
  assert(task.state.load() == State::running && task.unfinished == 0);
  task.become(State::waiting);
  task.predecessors.clear();
  task.respawned_after = {};
  if (after != nullptr && after->scheduler != task.scheduler) {
    task.failure =
        std::make_shared<Failure>(task.description() + " respawned after a task of another graph");
  } else if (after != nullptr) {
    add_edge(task.respawned_after = {after, after->id}, task, true);
  }
  if (history_) history_->note(task);
  advance(task, after != nullptr ? End::front : End::back);
  if (after != nullptr) without(lock, [after] { after->release(); });
  pause_caller();
  waiters_.notify(is_idle());
}

void TaskGraph::finish(GraphLock& lock, Task& task) {
  const bool was_queued = task.state.load() == State::queued;
  assert(was_queued || task.state.load() == State::running);
  for (const Task::Edge& edge : task.successors) {
    // One that followed it on the GPU may have been seen to finish first.
    Task* successor = edge.successor.unfinished();
    if (successor == nullptr) continue;
    if (edge.carries_failure && successor->failure == nullptr) successor->failure = task.failure;
    assert(successor->unfinished > 0);
    --successor->unfinished;
    successor->unqueued -= was_queued ? 0 : 1;
    advance(*successor, End::front);
  }
  task.successors.clear();
  task.unfinished = task.unqueued = 0;
  if (task.failure != nullptr) note_failure(task);
  if (task.uses_device()) --unfinished_on_devices_;
  task.become(State::done);

  // It counts as active until its storage is free, for a thread that waits for room.
  if (task.references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    if (task.destroy != nullptr || task.failure != nullptr) {
      auto failure = std::move(task.failure);
      const Unlocked unlocked(lock);
      if (task.destroy != nullptr) task.destroy(task.storage.data());
      failure = nullptr;
    }
    recycle(task);
  }
  assert(active_ > 0 && unfinished_on_devices_ < unfinished_);
  --unfinished_;
  --active_;
  waiters_.notify(is_idle());
}

/// Later readers of what it was to write fail too.
void TaskGraph::note_failure(const Task& task) {
  ++failed_;
  for (const Use& use : task.uses) {
    if (use.region != nullptr && use.region->writer.id == task.id)
      use.region->failure = task.failure;
  }
  if (history_) history_->note(task);
}

void TaskGraph::recycle(Task& task) {
  pool_.put_back(task);
  waiters_.notify(is_idle());
}

bool TaskGraph::sleep_until(GraphLock& lock, const Waiter& waiter,
                            const std::function<void()>& wake_host) {
  if (waiter.is_task) pause_caller();
  const OnExit resume([&] {
    if (waiter.is_task) resume_caller();
  });
  return waiters_.sleep(
      lock, waiter, [this] { return is_idle(); },
      [&] {
        const bool has_broken = break_cycle();
        if (has_broken) wake_host();
        return has_broken;
      });
}

void TaskGraph::pause_caller() {
  assert(active_ > 0);
  --active_;
}

/// Only a respawn can make a cycle. This fails a task that is on one.
bool TaskGraph::break_cycle() {
  for (Task& task : pool_.all()) {
    Task* awaited =
        task.state.load() == State::waiting ? task.respawned_after.unfinished() : nullptr;
    if (awaited == nullptr || !leads_to(task, *awaited)) continue;
    std::erase_if(awaited->successors,
                  [&](const Task::Edge& edge) { return edge.successor.id == task.id; });
    task.respawned_after = {};
    task.unfinished = task.unqueued = 0;
    task.failure = std::make_shared<Failure>(text("{} respawned after {}, which waits for it",
                                                  task.description(), awaited->description()));
    advance(task, End::front);
    return true;
  }
  return false;
}

bool TaskGraph::is_idle() const {
  return active_ == 0 && ready_for_host_.size() == 0 && ready_for_devices_.size() == 0;
}

std::string TaskGraph::as_dot() const {
  if (!history_) throw Error("the graph has kept no history; set keeps_history in its options");
  return history_->as_dot();
}

}  // namespace ferry::graph
