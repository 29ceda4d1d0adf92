// The calls that Flang 22 emits into a device's code, and that libomp lacks. Flang knows only a
// GPU's device library, and calls that from x86-64 code too.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/base/error.hpp"
#include "runtime/base/signal_stack.hpp"
#include "runtime/frontends/flang/libomp.hpp"
#include "runtime/frontends/flang/ordered.hpp"
#include "runtime/frontends/flang/team.hpp"
#include "runtime/source/fatal.hpp"

namespace ferry::flang {
namespace {

struct Parallel {
  Microtask* body;
  void* captures;
  const Team* team;
  std::atomic<int> turn{0};
};

void run_thread(int* thread, int* number_in_team, void* data) {
  auto& parallel = *static_cast<Parallel*>(data);
  ensure_signal_stack();
  const AtPlace place({.team = parallel.team, .turn = &parallel.turn});
  parallel.body(thread, number_in_team, parallel.captures);
}

/// `wanted` is not positive without a clause.
int threads_for(const Team* team, int wanted) {
  if (team != nullptr && team->has_one_core) return 1;
  return std::min(wanted > 0 ? wanted : libomp().max_threads(), thread_limit());
}

/// The constructs that share a loop out; inlined_loops.f90 has the same numbers.
enum class Sharing : std::uint8_t { among_teams = 1, among_threads = 2, among_both = 3 };

Iterations begin_loop(Sharing sharing, std::uint64_t count, int threads) {
  Iterations own{0, count};
  if (sharing != Sharing::among_threads) own = own.part(team_num(), num_teams());
  if (sharing != Sharing::among_teams) own = own.part(libomp().thread_num(), threads);
  if (sharing == Sharing::among_threads) AtPlace::here().is_in_loop = true;
  return own;
}

void end_loop(Sharing sharing, void* location, int threads) {
  if (sharing != Sharing::among_threads) return;
  AtPlace::here().is_in_loop = false;
  if (threads == 1) return;
  pass_turn(libomp().thread_num(), threads);
  // Flang leaves out the barrier that ends a `do`, and does not say whether it had `nowait`.
  libomp().barrier(location, libomp().thread(location));
}

template <class Index>
void run_loop(Sharing sharing, void* location, void (*body)(Index, void*), void* captures,
              Index count, Index threads) {
  const Iterations own = begin_loop(sharing, count, static_cast<int>(threads));
  for (std::uint64_t next = own.begin; next < own.end; ++next)
    body(static_cast<Index>(next), captures);
  end_loop(sharing, location, static_cast<int>(threads));
}

}  // namespace
}  // namespace ferry::flang

using namespace ferry::flang;  // NOLINT(google-build-using-namespace): the entry points are global.

// Flang counts iterations without a sign. Further parameters have chunk sizes, which it leaves at
// 0, and a promise that a GPU has a thread for each iteration.
// NOLINTBEGIN(bugprone-macro-parentheses): Index is a type.
#define FERRY_LOOPS(suffix, Index)                                                                 \
  void __kmpc_distribute_static_loop_##suffix(void* location, void (*body)(Index, void*),          \
                                              void* captures, Index count) noexcept {              \
    run_loop<Index>(Sharing::among_teams, location, body, captures, count, 1);                     \
  }                                                                                                \
  void __kmpc_distribute_for_static_loop_##suffix(void* location, void (*body)(Index, void*),      \
                                                  void* captures, Index count,                     \
                                                  Index threads) noexcept {                        \
    run_loop(Sharing::among_both, location, body, captures, count, threads);                       \
  }                                                                                                \
  void __kmpc_for_static_loop_##suffix(void* location, void (*body)(Index, void*), void* captures, \
                                       Index count, Index threads) noexcept {                      \
    run_loop(Sharing::among_threads, location, body, captures, count, threads);                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

FERRY_LOOPS(4u, std::uint32_t)
FERRY_LOOPS(8u, std::uint64_t)

// For inlined_loops.f90, which takes their place in a program that `ferry cc` builds.
void ferry_flang_begin_loop(int sharing, std::uint64_t count, int threads,
                            Iterations* own) noexcept {
  *own = begin_loop(static_cast<Sharing>(sharing), count, threads);
}

void ferry_flang_end_loop(int sharing, void* location, int threads) noexcept {
  end_loop(static_cast<Sharing>(sharing), location, threads);
}

/// On a GPU, this keeps all of a team's threads but the first for `parallel` constructs. Here only
/// the first one calls, and is told to go on.
int __kmpc_target_init(const void* /*kernel_environment*/,
                       const void* /*launch_environment*/) noexcept {
  return -1;
}

void __kmpc_target_deinit() noexcept {}

void __kmpc_parallel_60(void* location, int thread, int condition, int threads, int /*binding*/,
                        Microtask* body, void* /*wrapper*/, void** arguments,
                        std::size_t count) noexcept {
  if (count > 1) {
    ferry::fatal_on_error("omp parallel", [&] {
      throw ferry::Error("the region has {} arguments; Ferry knows Flang 22's, which has one",
                         count);
    });
  }
  Parallel parallel{body, count == 0 ? nullptr : *arguments, AtPlace::here().team};
  libomp().ask_for_threads(location, thread,
                           condition == 0 ? 1 : threads_for(parallel.team, threads));
  libomp().fork_threads(location, 1, run_thread, &parallel);
}

}  // extern "C"
