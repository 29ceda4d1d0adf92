// The entry points behind ferry/tasks.hpp. Their errors go back to the program, not to stderr.
#include <ferry/tasks_abi.h>
#include <cstring>

#include "runtime/frontends/common/runtime.hpp"
#include "runtime/frontends/openacc/context.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"
#include "runtime/source/fatal.hpp"
#include "runtime/tasks/scheduler.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.
using graph::Scheduler;

namespace {

/// Not a thread-local string: static destructors call in after those are gone.
pthread_key_t error_text_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, std::free);
    return made;
  }();
  return key;
}

void set_error_text(const std::string& message) {
  std::free(pthread_getspecific(error_text_key()));
  pthread_setspecific(error_text_key(), strdup(message.c_str()));
}

template <class Body>
int status_of(const EntryPoint& call, Body body) noexcept {
  try {
    const InEntryPoint scope(call);
    body();
    return 0;
  } catch (const std::exception& error) {
    set_error_text(error.what());
    return 1;
  }
}

Scheduler& scheduler_of(FerryGraph* graph) { return *reinterpret_cast<Scheduler*>(graph); }

void select_device(std::uint32_t kind, int number) {
  if (kind == FERRY_TASK_OPENMP) return omp::set_host_default_device(number);
  acc::make_current_on_this_thread({acc::Target::devices, number});
}

/// The body of a task that waits for an OpenACC queue.
struct QueueWait {
  Scheduler* scheduler;
  Device* device;
  Ticket ticket;

  static int run(void* storage, FerryTaskCall* call) {
    const QueueWait self = *static_cast<QueueWait*>(storage);
    // As in acc_wait, the fault of a directive's kernel is fatal.
    if (call != nullptr)
      fatal_on_error("after_queue", [&] {
        self.scheduler->lend_thread([&] { self.device->queues().wait_for(self.ticket); });
      });
    return FERRY_TASK_RETURNED;
  }
};

}  // namespace

extern "C" {

const char* ferry_tasks_error() {
  const void* message = pthread_getspecific(error_text_key());
  return message != nullptr ? static_cast<const char*>(message) : "out of host memory";
}

FerryGraph* ferry_graph_open(const FerryGraphOptions* options) {
  Scheduler* scheduler = nullptr;
  status_of(__func__, [&] {
    scheduler =
        new Scheduler(platform(), *options,
                      {[](int number) -> Device& { return device(number); }, select_device});
  });
  return reinterpret_cast<FerryGraph*>(scheduler);
}

void ferry_graph_close(FerryGraph* graph) {
  if (!is_cut_short())
    fatal_on_error("closing a task graph", [&] { Scheduler::close(&scheduler_of(graph)); });
}

int ferry_graph_wait(FerryGraph* graph, uint64_t* failed_tasks) {
  return status_of(__func__, [&] { *failed_tasks = scheduler_of(graph).wait_for_all(); });
}

void ferry_graph_count(FerryGraph* graph, FerryGraphCounts* counts) {
  *counts = scheduler_of(graph).counts();
}

int ferry_graph_write_dot(FerryGraph* graph, void (*write)(void*, const char*), void* context) {
  return status_of(__func__, [&] { write(context, scheduler_of(graph).as_dot().c_str()); });
}

FerryTaskImage* ferry_graph_load(FerryGraph* graph, const void* image, size_t bytes) {
  FerryTaskImage* loaded = nullptr;
  status_of(__func__, [&] {
    loaded = &scheduler_of(graph).load(
        image == nullptr ? "" : std::string(static_cast<const char*>(image), bytes));
  });
  return loaded;
}

FerryTask* ferry_graph_after_queue(FerryGraph* graph, int async, int device_number,
                                   const char* file, uint32_t line) {
  FerryTask* task = nullptr;
  const int status = status_of(__func__, [&] {
    Scheduler& scheduler = scheduler_of(graph);
    const QueueChoice queue = acc::queue_for(async);
    Device& target = device(device_number);
    const QueueWait wait{&scheduler, &target,
                         queue.blocks() ? Ticket{} : target.queues().mark(queue.number)};
    task = &scheduler.create();
    new (task->storage.data()) QueueWait(wait);
    task->waits_for_queue = true;
    FerryTaskRequest request{};
    request.device = -1;
    request.name = "after_queue";
    request.file = file;
    request.line = line;
    request.run = QueueWait::run;
    scheduler.submit(*task, request);
  });
  if (status != 0 && task != nullptr) task->release();
  return status == 0 ? task : nullptr;
}

FerryTask* ferry_task_create(FerryGraph* graph, void** storage) {
  FerryTask* task = nullptr;
  status_of(__func__, [&] {
    task = &scheduler_of(graph).create();
    *storage = task->storage.data();
  });
  return task;
}

int ferry_task_submit(FerryTask* task, const FerryTaskRequest* request) {
  return status_of(__func__, [&] { task->scheduler->submit(*task, *request); });
}

void ferry_task_retain(FerryTask* task) {
  task->references.fetch_add(1, std::memory_order_relaxed);
}
void ferry_task_release(FerryTask* task) { task->release(); }
int ferry_task_is_done(const FerryTask* task) { return task->is_done() ? 1 : 0; }

int ferry_task_wait(FerryTask* task, void** exception) {
  // Not through the guard's scope: other tasks may run on this thread meanwhile.
  try {
    task->scheduler->wait(*task);
    if (task->failure == nullptr) return 0;
    *exception = task->failure->exception.get();
    set_error_text(task->failure->message);
  } catch (const std::exception& error) {
    set_error_text(error.what());
  }
  return 1;
}

int ferry_task_hold_queue(FerryTask* task, int async, int device_number) {
  return status_of(
      __func__, [&] { task->scheduler->hold_queue(*task, acc::queue_for(async), device_number); });
}

}  // extern "C"
