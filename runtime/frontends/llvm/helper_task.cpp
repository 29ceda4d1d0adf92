#include "runtime/frontends/llvm/helper_task.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/events/checker.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

namespace ferry::clang {
namespace {

using Work = std::function<void()>;

/// What an omp_depend_t points to.
struct Dependence {
  std::intptr_t address;
  std::size_t bytes;
  std::uint8_t kind;
};

/// The start of libomp's task record, which takes 40 bytes in all.
struct Task {
  Work** shared;
};
constexpr std::size_t task_bytes = 40;

int run(int /*thread*/, Task* task) {
  (*std::unique_ptr<Work>(*task->shared))();
  return 0;
}

}  // namespace

int libomp_thread() {
  static auto* const number = omp::libomp_function<int(void*)>("__kmpc_global_thread_num");
  return number(nullptr);
}

ThreadLimit::ThreadLimit(int limit) {
  constexpr int tied = 1;
  static auto* const allocate =
      omp::libomp_function<Task*(void*, int, int, std::size_t, std::size_t, decltype(&run))>(
          "__kmpc_omp_task_alloc");
  static auto* const begin =
      omp::libomp_function<void(void*, int, void*)>("__kmpc_omp_task_begin_if0");
  static auto* const set = omp::libomp_function<void(void*, int, int)>("__kmpc_set_thread_limit");
  const int thread = libomp_thread();
  task_ = allocate(nullptr, thread, tied, task_bytes, 0, nullptr);
  begin(nullptr, thread, task_);
  set(nullptr, thread, limit);
}

ThreadLimit::~ThreadLimit() {
  static auto* const complete =
      omp::libomp_function<void(void*, int, void*)>("__kmpc_omp_task_complete_if0");
  complete(nullptr, libomp_thread(), task_);
}

void run_on_helper_thread(Work work, int count, void* objects) {
  static auto* const allocate =
      omp::host_function<Task*(void*, int, int, std::size_t, std::size_t, decltype(&run),
                               std::int64_t)>("__kmpc_omp_target_task_alloc");
  static auto* const submit =
      omp::host_function<int(void*, int, Task*, int, Dependence*, int, void*)>(
          "__kmpc_omp_task_with_deps");

  std::vector<Dependence> dependences;
  for (const Dependence* object :
       std::span(static_cast<const Dependence**>(objects), static_cast<std::size_t>(count))) {
    dependences.push_back(*object);
  }
  const int thread = libomp_thread();
  Task* task = allocate(nullptr, thread, 0, task_bytes, sizeof(void*), run, -1);
  *task->shared = new Work(std::move(work));
  submit(nullptr, thread, task, count, dependences.data(), 0, nullptr);
}

void wait_for_tasks(void* location, int thread, int count, void* dependences) {
  if (count <= 0) return;
  if (checker != nullptr) checker->wait_for_children();
  static auto* const wait =
      omp::host_function<void(void*, int, int, void*, int, void*)>("__kmpc_omp_wait_deps");
  wait(location, thread, count, dependences, 0, nullptr);
}

}  // namespace ferry::clang
