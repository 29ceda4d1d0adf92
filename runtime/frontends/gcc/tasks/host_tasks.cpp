// libgomp cannot be asked whether a task is ready. So Ferry passes the program's own tasks on, and
// remembers which addresses they have ever depended on.
#include "runtime/frontends/gcc/tasks/host_tasks.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "runtime/frontends/abi/gcc_dependences.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry::gcc {
namespace {

using Function = void(void*);
using Task = void(Function*, void*, void (*)(void*, void*), long, long, bool, unsigned, void**, int,
                  void*);

constexpr unsigned has_dependences = 1U << 3U;
constexpr unsigned has_detach = 1U << 13U;

// Relaxed, since tasks that depend on each other are made by one thread.
constexpr unsigned slot_bits = 16;
std::array<std::atomic<bool>, 1U << slot_bits> named_by_host_task;
std::atomic<bool> all_memory_named;
/// Such a task may wait for something that its creator is yet to do.
std::atomic<bool> has_detached_tasks;
/// libgomp has given this thread a team outside every parallel region, which it keeps for good.
thread_local bool has_team = false;

/// The definition that the program's own calls reach, if libomp comes before Ferry and has one.
template <class Signature>
Signature* ahead_of_ferry(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  Dl_info owner{};
  if (function == nullptr || dladdr(function, &owner) == 0) return nullptr;
  const bool is_libomp =
      std::string_view(owner.dli_fname).find("/libomp.so") != std::string_view::npos;
  return is_libomp ? reinterpret_cast<Signature*>(function) : nullptr;
}

template <class Signature>
Signature* task_function(const char* name) {
  Signature* function = ahead_of_ferry<Signature>(name);
  return function != nullptr ? function : omp::host_function<Signature>(name);
}

Task* libgomp_task() {
  static auto* const task = task_function<Task>("GOMP_task");
  return task;
}

}  // namespace

bool may_follow_host_task(void** depend) {
  static const bool sees_host_tasks = ahead_of_ferry<Task>("GOMP_task") == nullptr;
  bool follows = depend != nullptr && !sees_host_tasks;
  for_each_dependence(depend, [&](Dependence dependence) {
    // No queue's order could cover the tasks that come after such a one.
    if (dependence.address == 0) all_memory_named.store(true, std::memory_order_relaxed);
    follows |= all_memory_named.load(std::memory_order_relaxed) ||
               named_by_host_task[dependence.slot(slot_bits)].load(std::memory_order_relaxed);
  });
  return follows;
}

void run_as_task(Function* function, void* data, std::size_t bytes, bool deferrable,
                 void** depend) {
  libgomp_task()(function, data, nullptr, static_cast<long>(bytes), alignof(void*), deferrable,
                 depend != nullptr ? has_dependences : 0, depend, 0, nullptr);
}

void wait_for_tasks(void** depend) {
  if (depend == nullptr) return;
  if (checker != nullptr) checker->wait_for(dependences_for_checker(depend));
  static auto* const wait = task_function<void(void**)>("GOMP_taskwait_depend");
  wait(depend);
}

/// libgomp gives the thread a team of its own when it sees its first `target nowait`.
void let_tasks_be_deferred() {
  using Target = void(int, Function*, std::size_t, void**, void*, void*, unsigned, void**, void**);
  constexpr int use_host = -2;
  constexpr unsigned nowait = 1;
  static auto* const level = omp::host_function<int()>("omp_get_level");
  if (has_team || level() > 0) return;
  has_team = true;
  std::array<void*, 1> no_arguments{};
  omp::host_function<Target>("GOMP_target_ext")(
      use_host, [](void*) {}, 0, nullptr, nullptr, nullptr, nowait, nullptr, no_arguments.data());
}

bool runs_tasks_at_once() {
  if (has_team) return false;
  thread_local bool has_run = false;
  has_run = false;
  run_as_task([](void*) { has_run = true; }, nullptr, 0, true, nullptr);
  has_team = !has_run;
  return has_run;
}

void note_host_task(void** depend) {
  if (checker != nullptr) checker->wait_for(dependences_for_checker(depend));
  for_each_dependence(depend, [](Dependence dependence) {
    (dependence.address == 0 ? all_memory_named : named_by_host_task[dependence.slot(slot_bits)])
        .store(true, std::memory_order_relaxed);
  });
}

bool clear_way_for(void** depend) {
  if (!may_follow_host_task(depend)) return true;
  static auto* const team_size = task_function<int()>("omp_get_num_threads");
  if (team_size() > 1 || has_detached_tasks.load(std::memory_order_relaxed)) return false;
  wait_for_tasks(depend);
  return true;
}

}  // namespace ferry::gcc

using namespace ferry;  // NOLINT(google-build-using-namespace): the entry points are global.

extern "C" {

void GOMP_task(gcc::Function* function, void* data, void (*copy)(void*, void*), long bytes,
               long alignment, bool deferrable, unsigned flags, void** depend, int priority,
               void* detach) noexcept {
  if ((flags & gcc::has_dependences) != 0) {
    gcc::note_host_task(depend);
    if ((flags & gcc::has_detach) != 0)
      gcc::has_detached_tasks.store(true, std::memory_order_relaxed);
  }
  fatal_on_error("omp task", gcc::libgomp_task)(function, data, copy, bytes, alignment, deferrable,
                                                flags, depend, priority, detach);
}

void GOMP_taskwait_depend_nowait(void** depend) noexcept {
  gcc::note_host_task(depend);
  fatal_on_error("omp taskwait", [&] { gcc::run_as_task([](void*) {}, nullptr, 0, true, depend); });
}

}  // extern "C"
