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

template <class Index>
struct Loop {
  void (*body)(Index iteration, void* captures);
  void* captures;
  Index count;

  [[nodiscard]] Iterations all() const { return {0, count}; }
  [[nodiscard]] Iterations of_team() const { return all().part(team_num(), num_teams()); }

  void run(Iterations iterations) const {
    const auto end = static_cast<Index>(iterations.end);
    for (auto next = static_cast<Index>(iterations.begin); next != end; ++next)
      body(next, captures);
  }
};

template <class Index>
void share_among_threads(void* location, Loop<Index> loop, int threads) {
  Place inside = AtPlace::here();
  inside.is_in_loop = true;
  const AtPlace place(inside);
  const int number = libomp().thread_num();
  loop.run(loop.all().part(number, threads));
  if (threads == 1) return;
  pass_turn(number, threads);
  // Flang leaves out the barrier that ends a `do`, and does not say whether it had `nowait`.
  libomp().barrier(location, libomp().thread(location));
}

}  // namespace
}  // namespace ferry::flang

using namespace ferry::flang;  // NOLINT(google-build-using-namespace): the entry points are global.

// Flang counts iterations without a sign. Further parameters have chunk sizes, which it leaves at
// 0, and a promise that a GPU has a thread for each iteration.
// NOLINTBEGIN(bugprone-macro-parentheses): Index is a type.
#define FERRY_LOOPS(suffix, Index)                                                                 \
  void __kmpc_distribute_static_loop_##suffix(void* /*location*/, void (*body)(Index, void*),      \
                                              void* captures, Index count) noexcept {              \
    const Loop<Index> loop{body, captures, count};                                                 \
    loop.run(loop.of_team());                                                                      \
  }                                                                                                \
  void __kmpc_distribute_for_static_loop_##suffix(void* /*location*/, void (*body)(Index, void*),  \
                                                  void* captures, Index count,                     \
                                                  Index threads) noexcept {                        \
    const Loop<Index> loop{body, captures, count};                                                 \
    loop.run(loop.of_team().part(libomp().thread_num(), static_cast<int>(threads)));               \
  }                                                                                                \
  void __kmpc_for_static_loop_##suffix(void* location, void (*body)(Index, void*), void* captures, \
                                       Index count, Index threads) noexcept {                      \
    share_among_threads<Index>(location, {body, captures, count}, static_cast<int>(threads));      \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

FERRY_LOOPS(4u, std::uint32_t)
FERRY_LOOPS(8u, std::uint64_t)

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
