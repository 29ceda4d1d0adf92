// libgomp's and libomp's calls that make or wait for tasks. GCC's target tasks come through the
// runtime.
#include <vector>

#include <mutex>
#include <set>
#include <utility>
#include "runtime/check/hooks/next_function.hpp"
#include "runtime/check/shadow/tasks.hpp"
#include "runtime/check/shadow/thread.hpp"
#include "runtime/frontends/abi/gcc_dependences.hpp"

using namespace ferry;  // NOLINT(google-build-using-namespace): the hooks are global.

namespace {

struct LibompDependence {
  HostAddress address;
  std::size_t bytes;
  std::uint8_t kinds;
};

/// The start of libomp's record.
struct Task {
  void* shared;
  int (*run)(int thread, Task* task);
};

constinit thread_local Task* target_task = nullptr;

std::vector<Checker::Dependence> decode(int count, const LibompDependence* list) {
  constexpr std::uint8_t reads = 1;
  constexpr std::uint8_t all_memory = 0x80;
  std::vector<Checker::Dependence> result;
  for (const LibompDependence& one : std::span(list, static_cast<std::size_t>(count))) {
    const bool is_all = (one.kinds & all_memory) != 0 || one.address == ~HostAddress{0};
    result.push_back({is_all ? 0 : one.address, one.kinds != reads});
  }
  return result;
}

/// Whether a task with these dependences could have to wait for a host task, which may in turn be
/// waiting for this thread. Such a task is left to libomp, and so counts as a host task itself.
bool joins_host_tasks(Checker::Dependences dependences, bool is_host_task) {
  const check::InChecker own;
  static std::mutex mutex;
  static auto& named = *new std::set<HostAddress>;
  const std::lock_guard lock(mutex);
  const auto is_named = [](Checker::Dependence one) {
    return one.address == 0 || named.contains(0) || named.contains(one.address);
  };
  if (!is_host_task && std::ranges::none_of(dependences, is_named)) return false;
  for (const Checker::Dependence one : dependences) named.insert(one.address);
  return true;
}

/// libomp would leave it to a helper thread, and the host's next access would usually come first.
int run_target_task(void* location, int thread, Task* task, Checker::Dependences dependences) {
  FERRY_NEXT(__kmpc_omp_task_begin_if0, void(void*, int, Task*))(location, thread, task);
  check::begin_target_task(dependences);
  task->run(thread, task);
  check::end_target_task();
  FERRY_NEXT(__kmpc_omp_task_complete_if0, void(void*, int, Task*))(location, thread, task);
  return 0;
}

}  // namespace

// None has more than six words as parameters, and what is not there is not read. The checker's part
// comes first, so that it has happened when another thread leaves the same barrier.
#define FERRY_HOOK(name, action)                               \
  long name(long a, long b, long c, long d, long e, long f) {  \
    check::action();                                           \
    return FERRY_NEXT(name, decltype(name))(a, b, c, d, e, f); \
  }

extern "C" {

FERRY_HOOK(GOMP_taskwait, wait_for_children)
FERRY_HOOK(GOMP_barrier, wait_for_children)
FERRY_HOOK(GOMP_barrier_cancel, wait_for_children)
FERRY_HOOK(GOMP_loop_end, wait_for_children)
FERRY_HOOK(GOMP_loop_end_cancel, wait_for_children)
FERRY_HOOK(GOMP_sections_end, wait_for_children)
FERRY_HOOK(GOMP_sections_end_cancel, wait_for_children)
FERRY_HOOK(GOMP_single_copy_start, wait_for_children)
FERRY_HOOK(GOMP_single_copy_end, wait_for_children)
FERRY_HOOK(GOMP_taskgroup_start, begin_task_group)
FERRY_HOOK(GOMP_taskgroup_end, end_task_group)
FERRY_HOOK(__kmpc_omp_taskwait, wait_for_children)
FERRY_HOOK(__kmpc_barrier, wait_for_children)
FERRY_HOOK(__kmpc_cancel_barrier, wait_for_children)
FERRY_HOOK(__kmpc_copyprivate, wait_for_children)
FERRY_HOOK(__kmpc_end_serialized_parallel, wait_for_children)
FERRY_HOOK(__kmpc_taskgroup, begin_task_group)
FERRY_HOOK(__kmpc_end_taskgroup, end_task_group)

void GOMP_taskwait_depend(void** depend) {
  check::wait_for(gcc::dependences_for_checker(depend));
  FERRY_NEXT(GOMP_taskwait_depend, void(void**))(depend);
}

Task* __kmpc_omp_target_task_alloc(void* location, int thread_number, int flags, std::size_t bytes,
                                   std::size_t shared_bytes, void* run, std::int64_t /*device*/) {
  constexpr int tied = 1;
  return target_task = FERRY_NEXT(__kmpc_omp_task_alloc,
                                  Task * (void*, int, int, std::size_t, std::size_t, void*))(
             location, thread_number, flags | tied, bytes, shared_bytes, run);
}

int __kmpc_omp_task(void* location, int thread_number, Task* task) {
  if (task == std::exchange(target_task, nullptr))
    return run_target_task(location, thread_number, task, {});
  return FERRY_NEXT(__kmpc_omp_task, int(void*, int, Task*))(location, thread_number, task);
}

int __kmpc_omp_task_with_deps(void* location, int thread_number, Task* task, int count,
                              LibompDependence* list, int other_count, void* others) {
  const std::vector dependences = decode(count, list);
  if (!joins_host_tasks(dependences, task != std::exchange(target_task, nullptr)))
    return run_target_task(location, thread_number, task, dependences);
  check::wait_for(dependences);
  return FERRY_NEXT(__kmpc_omp_task_with_deps, decltype(__kmpc_omp_task_with_deps))(
      location, thread_number, task, count, list, other_count, others);
}

void __kmpc_omp_wait_deps(void* location, int thread_number, int count, LibompDependence* list,
                          int other_count, void* others) {
  check::wait_for(decode(count, list));
  FERRY_NEXT(__kmpc_omp_wait_deps, decltype(__kmpc_omp_wait_deps))(location, thread_number, count,
                                                                   list, other_count, others);
}

void __kmpc_omp_taskwait_deps_51(void* location, int thread_number, int count,
                                 LibompDependence* list, int other_count, void* others,
                                 int nowait) {
  check::wait_for(decode(count, list));
  FERRY_NEXT(__kmpc_omp_taskwait_deps_51, decltype(__kmpc_omp_taskwait_deps_51))(
      location, thread_number, count, list, other_count, others, nowait);
}

}  // extern "C"
