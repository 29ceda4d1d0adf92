// The functions of libomp that Flang's device library is made of.
#pragma once

#include "runtime/frontends/llvm/abi.hpp"
#include "runtime/frontends/openmp/host_runtime.hpp"

namespace ferry::flang {

/// What libomp calls on each thread of a `parallel`, or each team of a league.
using Microtask = void(int* thread, int* number_in_team, void* data);

struct Libomp {
  template <class Signature>
  static constexpr auto find = omp::libomp_function<Signature>;
  using Fork = void(void* location, int count, Microtask* task, ...);
  using Construct = void(void* location, int thread);
  using Critical = void(void* location, int thread, void* lock);

  int (*thread)(void* location) = find<int(void*)>("__kmpc_global_thread_num");
  Fork* fork_threads = find<Fork>("__kmpc_fork_call");
  Fork* fork_teams = find<Fork>("__kmpc_fork_teams");
  void (*ask_for_threads)(void* location, int thread,
                          int threads) = find<void(void*, int, int)>("__kmpc_push_num_threads");
  void (*ask_for_teams)(void* location, int thread, int teams,
                        int threads) = find<void(void*, int, int, int)>("__kmpc_push_num_teams");
  Construct* barrier = find<Construct>("__kmpc_barrier");
  Construct* begin_ordered = find<Construct>("__kmpc_ordered");
  Construct* end_ordered = find<Construct>("__kmpc_end_ordered");
  Critical* begin_critical = find<Critical>("__kmpc_critical");
  Critical* end_critical = find<Critical>("__kmpc_end_critical");
  int (*thread_num)() = find<int()>("omp_get_thread_num");
  int (*max_threads)() = find<int()>("omp_get_max_threads");
  int (*thread_limit)() = find<int()>("omp_get_thread_limit");
  int (*team_num)() = find<int()>("omp_get_team_num");
  int (*num_teams)() = find<int()>("omp_get_num_teams");
  int (*max_teams)() = find<int()>("omp_get_max_teams");
  int (*teams_thread_limit)() = find<int()>("omp_get_teams_thread_limit");
  int processors = find<int()>("omp_get_num_procs")();
};

/// For the calls that read their location.
inline void* nowhere() {
  static constinit clang::Location location{{}, ";unknown;unknown;0;0;;"};
  return &location;
}

/// The first call throws if the process has no libomp.
inline const Libomp& libomp() {
  static const Libomp functions;
  return functions;
}

}  // namespace ferry::flang
