// The pool of tasks, and the edges between them.
#include "runtime/tasks/scheduler.hpp"

#include "runtime/base/crew.hpp"
#include "runtime/base/error.hpp"
#include "runtime/device/launch/loaded_program.hpp"

namespace ferry::graph {
namespace {

using State = Task::State;

/// Over all graphs, since they share the trace.
std::atomic<std::uint64_t> last_id{0};

Observer* if_timing(Observer* observer) {
  return observer != nullptr && observer->detail() == Observer::Detail::timing ? observer : nullptr;
}

}  // namespace

Scheduler::Scheduler(Platform& platform, const FerryGraphOptions& options, Hooks hooks)
    : platform_(platform),
      hooks_(hooks),
      capacity_(options.capacity),
      host_threads_(options.host_threads != 0 ? options.host_threads : available_cores()),
      prefers_resident_((options.flags & FERRY_GRAPH_IGNORES_LOCALITY) == 0),
      observer_(if_timing(platform.observer())),
      regions_(platform, (options.flags & FERRY_GRAPH_KEEPS_HISTORY) != 0),
      copies_(platform) {
  if (capacity_ == 0) throw Error("a graph's capacity must be at least one task");
  if (platform.device_count() > std::numeric_limits<DeviceSet>::digits)
    throw Error("a graph can have at most 64 devices");
  if ((options.flags & FERRY_GRAPH_KEEPS_HISTORY) != 0) history_.emplace();
  start_worker();
  listing_ = OpenGraph::add(*this);
}

Lock Scheduler::lock_graph() {
  if (is_parents()) throw forked_too_late("the task graph");
  return Lock(mutex_);
}

Task& Scheduler::create() {
  Lock lock = lock_graph();
  while (spare_.empty() && tasks_.size() >= capacity_) {
    // Tasks that waited here would only let others start, which would want room too.
    const bool may_wait = current_task == nullptr || current_task->scheduler != this;
    // More than one, so that the spawning thread is not woken for each.
    const std::size_t enough = 1 + (capacity_ / 8);
    if (may_wait) sleep_until(lock, [&] { return spare_.size() >= enough; });
    if (spare_.empty()) {
      throw Error(
          "the graph's pool of {} tasks is full: {} are unfinished, and futures hold the rest; "
          "raise its capacity, or let go of futures sooner",
          capacity_, unfinished_);
    }
  }
  if (spare_.empty()) spare_.push_back(&tasks_.emplace_back());
  Task& task = *spare_.back();
  spare_.pop_back();
  peak_tasks_ = std::max(peak_tasks_, tasks_.size() - spare_.size());
  task.scheduler = this;
  task.references.store(1, std::memory_order_relaxed);
  return task;
}

void Scheduler::recycle(Task& task) {
  task.id = 0;
  task.waits_for_queue = false;
  task.destroy = nullptr;
  task.failure = nullptr;
  task.become(State::spare);
  spare_.push_back(&task);
  notify_waiters();
}

void Scheduler::release(Task& task) {
  if (task.references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  if (task.destroy != nullptr) task.destroy(task.storage.data());
  Scheduler* scheduler = task.scheduler;
  if (scheduler->is_parents()) return;
  Lock lock(scheduler->mutex_);
  // An exception's destructor is the program's code.
  const auto failure = std::move(task.failure);
  scheduler->recycle(task);
  const bool is_last = scheduler->closed_ && scheduler->spare_.size() == scheduler->tasks_.size();
  lock.unlock();
  if (is_last) delete scheduler;
}

void Scheduler::check_request(const Task& task, const FerryTaskRequest& request) const {
  if (request.priority > 2 || request.kind > FERRY_TASK_PREFETCH)
    throw Error("{} has a priority or a kind that there is not", task.description());
  if (request.device >= platform_.device_count()) {
    throw Error("{} is for device {}, but the highest number is {}", task.description(),
                request.device, platform_.device_count() - 1);
  }
  if (request.kind == FERRY_TASK_KERNEL && (request.image == nullptr || task.name.empty())) {
    throw Error("{} needs an image, and the name of a kernel in it", task.description());
  }
  for (const Task* other : std::span(request.after, request.after_count)) {
    if (other != nullptr && other->scheduler != this)
      throw Error("{} is to follow a task of another graph", task.description());
  }
}

void Scheduler::submit(Task& task, const FerryTaskRequest& request) {
  task.name = request.name;
  task.file = request.file;
  task.line = request.line;
  check_request(task, request);
  task.kind = request.kind;
  task.priority = request.priority;
  task.device = request.device;
  task.run = request.run;
  task.image = request.image;
  task.grid = std::to_array(request.grid);
  task.block = std::to_array(request.block);
  task.shared_bytes = request.shared_bytes;
  task.passed_over = 0;
  task.respawned_after = {};
  task.follows.clear();
  task.predecessors.clear();
  for (const FerryTaskUse& use : std::span(request.uses, request.use_count)) {
    if (!task.is_for_device() || task.device >= 0 || use.access == 0) continue;
    task.device = platform_.preferences().of(HostRange::of(use.data, use.bytes)).value_or(-1);
  }

  const std::lock_guard lock(mutex_);
  for (int number = 0; task.is_for_device() && number < platform_.device_count(); ++number) {
    if (task.device < 0 || task.device == number) open_lanes(number);
  }
  regions_.resolve(task, {request.uses, request.use_count});
  task.id = last_id.fetch_add(1, std::memory_order_relaxed) + 1;
  task.destroy = request.destroy;
  task.references.fetch_add(1, std::memory_order_relaxed);
  task.become(State::waiting);
  ++unfinished_;
  if (task.uses_device()) ++unfinished_on_devices_;
  for (Task* other : std::span(request.after, request.after_count)) {
    if (other != nullptr) add_edge({other, other->id}, task, true);
  }
  regions_.order(
      task, [&](TaskLink other, bool carries_failure) { add_edge(other, task, carries_failure); });
  if (history_) history_->note(task);
  advance(task, current_task != nullptr && !task.is_for_device() ? End::front : End::back);
  wake_worker();
  if (task.is_for_device() && task.state.load() == State::ready) wake_lanes();
}

void Scheduler::add_edge(TaskLink from, Task& to, bool carries_failure) {
  if (from.task == nullptr) return;
  if (history_ || observer_ != nullptr) to.predecessors.push_back(from.id);
  Task* predecessor = from.unfinished();
  if (predecessor == nullptr) {
    if (carries_failure && from.task->id == from.id && to.failure == nullptr)
      to.failure = from.task->failure;
    return;
  }
  predecessor->successors.push_back({{&to, to.id}, carries_failure});
  ++to.unfinished;
  if (predecessor->state.load() != State::queued) {
    ++to.unqueued;
  } else if (std::ranges::find(to.follows, predecessor->lane) == to.follows.end()) {
    to.follows.push_back(predecessor->lane);
  }
}

/// A device task need not wait for predecessors that are all queued on one GPU. A failed task goes
/// to the host, which destroys its body.
void Scheduler::advance(Task& task, End end) {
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

void Scheduler::mark_queued(Task& task, const Lane& lane) {
  task.lane = &lane;
  task.become(State::queued);
  for (const Task::Edge& edge : task.successors) {
    Task& successor = *edge.successor.task;
    --successor.unqueued;
    if (std::ranges::find(successor.follows, &lane) == successor.follows.end())
      successor.follows.push_back(&lane);
    advance(successor, End::back);
  }
  notify_waiters();
}

void Scheduler::finish(Lock& lock, Task& task) {
  const bool was_queued = task.state.load() == State::queued;
  for (const Task::Edge& edge : task.successors) {
    // One that followed it on the GPU may have been seen to finish first.
    Task* successor = edge.successor.unfinished();
    if (successor == nullptr) continue;
    if (edge.carries_failure && successor->failure == nullptr) successor->failure = task.failure;
    --successor->unfinished;
    successor->unqueued -= was_queued ? 0 : 1;
    advance(*successor, End::front);
  }
  task.successors.clear();
  task.unfinished = task.unqueued = 0;
  if (task.failure != nullptr) {
    ++failed_;
    for (const Use& use : task.uses) {
      if (use.region != nullptr && use.region->writer.id == task.id)
        use.region->failure = task.failure;
    }
    if (history_) history_->note(task);
  }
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
  --unfinished_;
  --active_tasks_;
  notify_waiters();
}

void Scheduler::tell_trace(const Task& task, std::chrono::steady_clock::time_point start) const {
  observer_->observe({}, {.kind = Event::Kind::task,
                          .name = task.name,
                          .site = site_of(task),
                          .start = start,
                          .duration = std::chrono::steady_clock::now() - start,
                          .task = task.id,
                          .predecessors = task.predecessors});
}

FerryTaskImage& Scheduler::load(std::string bytes) {
  if (bytes.empty()) throw Error("the image is empty");
  const std::lock_guard lock(mutex_);
  FerryTaskImage& image = images_.emplace_back();
  image.bytes = std::move(bytes);
  return image;
}

FerryGraphCounts Scheduler::counts() {
  const std::lock_guard lock(mutex_);
  return {sizeof(FerryGraphCounts), tasks_.size() - spare_.size(), peak_tasks_,
          copies_.bytes_to_device.load(), copies_.bytes_to_host.load()};
}

std::string Scheduler::as_dot() {
  const std::lock_guard lock(mutex_);
  if (!history_) throw Error("the graph has kept no history; set keeps_history in its options");
  return history_->as_dot();
}

}  // namespace ferry::graph
