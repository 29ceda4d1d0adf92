#include "runtime/tasks/scheduler.hpp"

#include <unistd.h>

#include <limits>

#include "runtime/base/crew.hpp"
#include "runtime/base/error.hpp"
#include "runtime/base/on_exit.hpp"
#include "runtime/device/launch/loaded_program.hpp"

namespace ferry::graph {
namespace {

bool keeps_history(const FerryGraphOptions& options) {
  return (options.flags & FERRY_GRAPH_KEEPS_HISTORY) != 0;
}

TaskGraph::Keeps what_to_keep(const FerryGraphOptions& options, TaskTrace trace) {
  if (keeps_history(options)) return TaskGraph::Keeps::history;
  return trace.is_on() ? TaskGraph::Keeps::predecessors : TaskGraph::Keeps::nothing;
}

void check_request(const Task& task, const FerryTaskRequest& request, int devices) {
  if (request.priority > 2 || request.kind > FERRY_TASK_PREFETCH)
    throw Error("{} has a priority or a kind that there is not", task.description());
  if (request.device >= devices) {
    throw Error("{} is for device {}, but the highest number is {}", task.description(),
                request.device, devices - 1);
  }
  if (request.kind == FERRY_TASK_KERNEL && (request.image == nullptr || task.name.empty())) {
    throw Error("{} needs an image, and the name of a kernel in it", task.description());
  }
  for (const Task* other : std::span(request.after, request.after_count)) {
    if (other != nullptr && other->scheduler != task.scheduler)
      throw Error("{} is to follow a task of another graph", task.description());
  }
}

/// No other thread knows the task yet.
void fill_in(Task& task, const FerryTaskRequest& request, Platform& platform) {
  task.name = request.name;
  task.file = request.file;
  task.line = request.line;
  check_request(task, request, platform.device_count());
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
    task.device = platform.preferences().of(HostRange::of(use.data, use.bytes)).value_or(-1);
  }
}

Error endless_wait(const Task& task) {
  return Error("waiting for {} would never end: it waits for a task that waits for it",
               task.description());
}

}  // namespace

Scheduler::Scheduler(Platform& platform, const FerryGraphOptions& options, Hooks hooks)
    : platform_(platform),
      hooks_(hooks),
      host_threads_(options.host_threads != 0 ? options.host_threads : available_cores()),
      trace_(platform.observer()),
      pool_(options.capacity),
      regions_(platform, keeps_history(options)),
      graph_(pool_, what_to_keep(options, trace_)),
      copies_(platform),
      workers_(graph_, copies_, lanes_, trace_, host_threads_),
      lanes_(platform, graph_, copies_, workers_, trace_,
             {.hooks = hooks,
              .host_threads = host_threads_,
              .prefers_resident = (options.flags & FERRY_GRAPH_IGNORES_LOCALITY) == 0}) {
  if (options.capacity == 0) throw Error("a graph's capacity must be at least one task");
  if (platform.device_count() > std::numeric_limits<DeviceSet>::digits)
    throw Error("a graph can have at most 64 devices");
  workers_.add_worker();
  listing_ = OpenGraph::add(*this);
}

void Scheduler::close(Scheduler* scheduler) {
  // A task that calls exit() runs the destructor of a static graph.
  if (scheduler->is_parents() || scheduler->is_in_own_task()) return;
  scheduler->wait_for_all();
  scheduler->workers_.stop();
  scheduler->lanes_.stop();
  scheduler->listing_->remove([scheduler] { scheduler->images_.clear(); });
  GraphLock lock = scheduler->graph_.lock();
  scheduler->is_closed_ = true;
  const bool is_unused = scheduler->pool_.in_use() == 0;
  lock.unlock();
  if (is_unused) delete scheduler;
}

GraphLock Scheduler::lock_unless_forked() {
  if (is_parents()) throw forked_too_late("the task graph");
  return graph_.lock();
}

Task& Scheduler::create() {
  GraphLock lock = lock_unless_forked();
  // Tasks that waited here would only let others start, which would want room too.
  if (pool_.room() == 0 && !is_in_own_task()) {
    // More than one, so that the spawning thread is not woken for each.
    sleep_until(lock, [this] { return pool_.room() > pool_.capacity() / 8; });
  }
  if (pool_.room() == 0) {
    throw Error(
        "the graph's pool of {} tasks is full: {} are unfinished, and futures hold the rest; "
        "raise its capacity, or let go of futures sooner",
        pool_.capacity(), graph_.unfinished());
  }
  Task& task = pool_.take();
  task.scheduler = this;
  task.references.store(1, std::memory_order_relaxed);
  return task;
}

void Scheduler::submit(Task& task, const FerryTaskRequest& request) {
  fill_in(task, request, platform_);
  const GraphLock lock = graph_.lock();
  if (task.is_for_device()) lanes_.open_for(task);
  regions_.resolve(task, {request.uses, request.use_count});
  // Not before: the caller destroys the body of a task that is refused.
  task.destroy = request.destroy;
  graph_.add(task, {request.after, request.after_count}, regions_);
  workers_.wake();
  if (task.is_for_device() && task.state.load() == Task::State::ready) lanes_.wake();
}

void Scheduler::take_back(Task& task) {
  Scheduler* scheduler = task.scheduler;
  if (scheduler->is_parents()) return;
  GraphLock lock = scheduler->graph_.lock();
  // An exception's destructor is the program's code.
  const auto failure = std::move(task.failure);
  scheduler->graph_.recycle(task);
  const bool is_last = scheduler->is_closed_ && scheduler->pool_.in_use() == 0;
  lock.unlock();
  if (is_last) delete scheduler;
}

FerryTaskImage& Scheduler::load(std::string bytes) {
  if (bytes.empty()) throw Error("the image is empty");
  const GraphLock lock = graph_.lock();
  FerryTaskImage& image = images_.emplace_back();
  image.bytes = std::move(bytes);
  return image;
}

bool Scheduler::sleep_until(GraphLock& lock, const std::function<bool()>& is_over) {
  if (is_over()) return true;
  if (current_task != nullptr && current_task->is_for_device()) {
    throw Error("{} cannot wait, since it holds up a device's queue; make it depend on the future",
                current_task->description());
  }
  // The program's main thread leaves its core to the workers anyway. Any other may belong to a
  // team.
  const bool lends = gettid() != getpid();
  if (lends) workers_.lend_thread();
  const OnExit wake_up([&] {
    if (lends) workers_.take_thread_back();
  });
  workers_.wake();
  return graph_.sleep_until(lock, {is_over, is_in_own_task()}, [this] { workers_.wake(); });
}

void Scheduler::wait(Task& task) {
  if (task.is_done()) return;
  GraphLock lock = lock_unless_forked();
  if (is_in_own_task() && !current_task->is_for_device()) workers_.run_awaited(lock, task);
  if (!sleep_until(lock, [&] { return task.is_done(); })) throw endless_wait(task);
}

std::uint64_t Scheduler::wait_for_all() {
  if (is_in_own_task()) {
    throw Error("{} cannot wait for its whole graph, which it is part of",
                current_task->description());
  }
  GraphLock lock = lock_unless_forked();
  if (!sleep_until(lock, [this] { return graph_.unfinished() == 0; }))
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
  return graph_.take_failed();
}

void Scheduler::hold_queue(Task& task, QueueChoice queue, int number) {
  Device& device = hooks_.open_device(number);
  GraphLock lock = graph_.lock();
  const auto is_queued_there = [&] {
    return task.state.load() == Task::State::queued && task.lane->device == number;
  };
  if (!sleep_until(lock, [&] { return task.is_done() || is_queued_there(); }))
    throw endless_wait(task);
  if (task.is_done()) return;
  const int awaited = task.lane->queue;
  lock.unlock();
  device.queues().order(queue, awaited);
}

void Scheduler::lend_thread(const std::function<void()>& wait) {
  GraphLock lock = graph_.lock();
  workers_.lend_thread();
  const OnExit wake_up([this] { workers_.take_thread_back(); });
  workers_.wake();
  without(lock, wait);
}

void Scheduler::leave_device(int number) {
  GraphLock lock = graph_.lock();
  if (!sleep_until(lock, [this] { return graph_.unfinished_on_devices() == 0; }))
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

FerryGraphCounts Scheduler::counts() {
  const GraphLock lock = graph_.lock();
  return {sizeof(FerryGraphCounts), pool_.in_use(), pool_.peak(), copies_.bytes_to_device.load(),
          copies_.bytes_to_host.load()};
}

std::string Scheduler::as_dot() {
  const GraphLock lock = graph_.lock();
  return graph_.as_dot();
}

bool Scheduler::has_work() {
  const GraphLock lock = graph_.lock();
  return graph_.unfinished() > 0;
}

}  // namespace ferry::graph
