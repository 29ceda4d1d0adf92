#include "runtime/frontends/flang/league.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "runtime/base/signal_stack.hpp"
#include "runtime/frontends/flang/libomp.hpp"
#include "runtime/frontends/flang/team.hpp"
#include "runtime/frontends/openmp/context.hpp"

namespace ferry::flang {
namespace {

/// Fits the context of a FerryHostCall.
struct Request {
  /// As in the kernel's arguments.
  std::int32_t teams;
  std::uint16_t thread_limit;
  std::uint8_t device_number;
  /// Each team has one thread, and the other cores are free.
  bool spreads_teams;

  /// One team may also be a region without `teams`.
  [[nodiscard]] bool has_teams() const { return teams == 0 || teams > 1; }
};

struct League {
  void (*kernel)(void*);
  void* kernel_data;
  Team first;
  int cores;
};

/// `num_threads(256)` is written for a GPU, and each team would start that many here. OpenMP lets
/// `teams` lower the limit.
int limit_for(const Request& request) {
  constexpr int affordable_anywhere = 16;
  if (!request.has_teams()) return request.thread_limit;
  const int most = std::max({affordable_anywhere, libomp().processors, libomp().max_threads()});
  const int given = request.thread_limit > 0 ? request.thread_limit : libomp().teams_thread_limit();
  return std::min(given > 0 ? given : libomp().thread_limit(), most);
}

int size_for(const Request& request, int cores) {
  if (request.teams != 0) return std::max(1, request.teams);
  const int bound = libomp().max_teams();
  return bound > 0 ? bound : cores;
}

void run_teams(const League& league, Iterations numbers) {
  Team team = league.first;
  const AtPlace place({.team = &team});
  for (std::uint64_t number = numbers.begin; number < numbers.end; ++number) {
    team.number = static_cast<int>(number);
    league.kernel(league.kernel_data);
  }
}

/// Each team of a league of libomp's runs its share of the kernel's teams.
void run_share(int* /*thread*/, int* /*number_in_team*/, void* data) {
  const auto& league = *static_cast<const League*>(data);
  const Iterations all{0, static_cast<std::uint64_t>(league.first.league_size)};
  ensure_signal_stack();
  run_teams(league, all.part(libomp().team_num(), libomp().num_teams()));
}

void run_league(void* data) {
  const auto& league = *static_cast<const League*>(data);
  if (league.cores == 1)
    return run_teams(league, {0, static_cast<std::uint64_t>(league.first.league_size)});
  libomp().ask_for_teams(nullptr, libomp().thread(nullptr), league.cores, 1);
  libomp().fork_teams(nowhere(), 1, run_share, data);
}

void run_kernel(void (*kernel)(void*), void* kernel_data, std::uint64_t context) {
  const auto request = std::bit_cast<Request>(context);
  const int free_cores =
      request.spreads_teams ? std::min(libomp().max_threads(), libomp().processors) : 1;
  const int size = size_for(request, free_cores);
  const int cores = std::min(size, free_cores);
  League league{
      kernel,
      kernel_data,
      {.league_size = size, .thread_limit = limit_for(request), .has_one_core = cores > 1},
      cores};
  omp::run_region(run_league, &league, request.device_number);
}

}  // namespace

FerryHostCall host_call_for(int device_number, KernelTraits traits,
                            const clang::KernelArguments& arguments) {
  const int limit =
      std::clamp<int>(arguments.threads[0], 0, std::numeric_limits<std::uint16_t>::max());
  const Request request{
      .teams = arguments.teams[0],
      .thread_limit = static_cast<std::uint16_t>(limit),
      .device_number = static_cast<std::uint8_t>(device_number),
      .spreads_teams = (!traits.starts_threads || limit == 1) && !traits.needs_own_thread};
  return {.function = nullptr,
          .wrapper = run_kernel,
          .context = std::bit_cast<std::uint64_t>(request),
          .own_thread = traits.needs_own_thread ? 1U : 0U};
}

}  // namespace ferry::flang
