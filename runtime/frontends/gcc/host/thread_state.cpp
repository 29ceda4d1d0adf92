#include "runtime/frontends/gcc/host/thread_state.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <future>

#include "runtime/frontends/gcc/tasks/host_tasks.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

namespace ferry::gcc {
namespace {

std::uintptr_t default_allocator() {
  static auto* const get = omp::host_function<std::uintptr_t()>("omp_get_default_allocator");
  return get();
}

/// All that a region could notice of its thread, but for the number of threads.
struct State {
  std::array<int, 6> answers{};
  int schedule = 0;
  int chunk = 0;
  std::uintptr_t allocator = 0;

  static State read() {
    const auto find = omp::host_function<int()>;
    static const std::array questions{
        find("omp_get_level"),   find("omp_get_num_teams"),         find("omp_in_final"),
        find("omp_get_dynamic"), find("omp_get_max_active_levels"), find("omp_get_thread_limit")};
    static auto* const get_schedule = omp::host_function<void(int*, int*)>("omp_get_schedule");
    State state{.allocator = default_allocator()};
    std::ranges::transform(questions, state.answers.begin(), [](auto* ask) { return ask(); });
    get_schedule(&state.schedule, &state.chunk);
    return state;
  }

  bool operator==(const State&) const = default;
};

struct Initial {
  State state;
  int threads;
};

/// Only a new thread shows it. That thread must not use the dynamic loader, whose lock a library's
/// constructor holds while it waits here.
const Initial& initial() {
  static const Initial value = [] {
    auto* const threads = omp::host_function<int()>("omp_get_max_threads");
    State::read();
    return std::async(std::launch::async, [threads] { return Initial{State::read(), threads()}; })
        .get();
  }();
  return value;
}

}  // namespace

bool has_libomp_too() {
  static const bool found = dlsym(RTLD_DEFAULT, "__kmpc_fork_call") != nullptr;
  return found;
}

bool can_pass_for_fresh_thread() {
  return !has_libomp_too() && State::read() == initial().state && runs_tasks_at_once();
}

FreshThread::FreshThread() : allocator_(default_allocator()) {
  set_thread_count(initial_thread_count());
}

FreshThread::~FreshThread() {
  static auto* const set = omp::host_function<void(std::uintptr_t)>("omp_set_default_allocator");
  set(allocator_);
}

unsigned initial_thread_count() { return static_cast<unsigned>(initial().threads); }

void set_thread_count(unsigned count) {
  static auto* const set = omp::host_function<void(int)>("omp_set_num_threads");
  set(static_cast<int>(count));
}

}  // namespace ferry::gcc
